; C++ uses this file too.
(function_definition body: (_)) @function
(function_declarator declarator: (_) @name parameters: (_) @parameters)
(function_definition declarator: (parenthesized_declarator (identifier) @name)) ; HANDLER(name) {

(if_statement) @if
(else_clause (if_statement) @else_if)
[(for_statement) (while_statement) (do_statement)] @loop
(switch_statement) @nest
[(conditional_expression) "case"] @branch
(binary_expression operator: ["&&" "||"] @branch)
(binary_expression operator: ["==" "!=" "<=" ">=" "<" ">"] @comparison)
(return_statement) @return
(call_expression function: [(identifier) @call (field_expression field: (_) @call)])

(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string
(number_literal) @number
