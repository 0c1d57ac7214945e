(method_declaration name: (_) @name parameters: (_) @parameters body: (_)) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
(compact_constructor_declaration name: (_) @name) @function
(static_initializer "static" @name) @function
(lambda_expression parameters: (_) @parameters) @lambda
(class_declaration name: (_) @name) @scope
(interface_declaration name: (_) @name) @scope
(enum_declaration name: (_) @name) @scope
(record_declaration name: (_) @name) @scope
(enum_constant name: (_) @name body: (_)) @scope

(if_statement) @if
(if_statement alternative: (if_statement) @else_if)
[(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loop
[(switch_expression) (try_statement) (try_with_resources_statement)] @nest
[(ternary_expression) (guard) "case" "&&" "||"] @branch
(catch_clause) @catch
(throw_statement) @throw
(return_statement) @return
["==" "!=" "<=" ">="] @comparison
(binary_expression operator: ["<" ">"] @comparison)
(method_invocation name: (_) @call)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)])

[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
[
  (decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)
  (decimal_floating_point_literal) (hex_floating_point_literal)
] @number
