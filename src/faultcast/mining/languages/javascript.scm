; TypeScript uses this file too.
(function_declaration name: (_) @name parameters: (_) @parameters) @function
(generator_function_declaration name: (_) @name parameters: (_) @parameters) @function
(method_definition name: (_) @name parameters: (_) @parameters) @function
(class_static_block "static" @name) @function
(function_expression parameters: (_) @parameters) @lambda
(generator_function parameters: (_) @parameters) @lambda
(arrow_function parameters: (_) @parameters) @lambda
(arrow_function parameter: (_) @parameters) @lambda
(class_declaration name: (_) @name) @scope
(class name: (_) @name) @scope
(variable_declarator name: (identifier) @name value: [(object) (class !name)]) @scope

(if_statement) @if
(else_clause (if_statement) @else_if)
[(for_statement) (for_in_statement) (while_statement) (do_statement)] @loop
[(switch_statement) (try_statement)] @nest
[(ternary_expression) (switch_case) "&&" "||" "??" "&&=" "||=" "??="] @branch
(catch_clause) @catch
(throw_statement) @throw
(return_statement) @return
["==" "!=" "===" "!==" "<=" ">="] @comparison
(binary_expression operator: ["<" ">"] @comparison)
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])

[(comment) (hash_bang_line)] @comment
[(string) (template_string) (regex)] @string
(number) @number
