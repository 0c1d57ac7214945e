(function_declaration name: (_) @name (function_body)) @function
(secondary_constructor "constructor" @name) @function
(anonymous_initializer "init" @name) @function
(getter "get" @name (function_body)) @function
(setter "set" @name (identifier) @parameters (function_body)) @function
(anonymous_function) @lambda
(lambda_literal) @block
[(function_value_parameters) (lambda_parameters)] @parameters
(class_declaration name: (_) @name) @scope
(object_declaration name: (_) @name) @scope
(property_declaration (variable_declaration . (identifier) @name) [(getter) (setter)]) @scope

(if_expression) @if
(if_expression "else" . (if_expression) @else_if)
[(for_statement) (while_statement) (do_while_statement)] @loop
[(when_expression) (try_expression)] @nest
[(when_entry) "&&" "||" "?:"] @branch
(when_entry "else") @default
(catch_block) @catch
(throw_expression) @throw
(return_expression) @return
(binary_expression operator: ["==" "!=" "===" "!==" "<=" ">=" "<" ">"] @comparison)
(call_expression . [(identifier) (navigation_expression)] @call)

[(line_comment) (block_comment) (shebang)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
[(number_literal) (float_literal)] @number
