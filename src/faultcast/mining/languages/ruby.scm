(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(lambda) @lambda
(call block: (_) @block)
[(method_parameters) (lambda_parameters) (block_parameters)] @parameters
(class name: (_) @name) @scope
(module name: (_) @name) @scope

[(if) (unless) (if_modifier) (unless_modifier)] @if
[(for) (while) (until) (while_modifier) (until_modifier)] @loop
[(case) (case_match) (begin)] @nest
[(elsif) (when) (in_clause) (if_guard) (unless_guard) (conditional)] @branch
["&&" "||" "and" "or" "&&=" "||="] @branch
[(rescue) (rescue_modifier)] @catch
(return) @return
(binary operator: ["==" "!=" "===" "<=" ">=" "<" ">" "<=>" "=~" "!~"] @comparison)
(call method: (_) @call)

[(comment) (uninterpreted)] @comment
[
  (string) (heredoc_body) (regex) (subshell) (character) (string_array) (symbol_array)
  (delimited_symbol)
] @string
[(integer) (float)] @number
