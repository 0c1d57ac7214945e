(method_declaration name: (_) @name body: (_)) @function
(constructor_declaration name: (_) @name body: (_)) @function
(destructor_declaration name: (_) @name body: (_)) @function
(local_function_statement name: (_) @name body: (_)) @function
(operator_declaration "operator" @name body: (_)) @function
(conversion_operator_declaration "operator" @name body: (_)) @function
(accessor_declaration name: _ @name body: (_)) @function
(property_declaration name: (_) @name value: (arrow_expression_clause)) @function
(indexer_declaration "this" @name value: (arrow_expression_clause)) @function
[(lambda_expression) (anonymous_method_expression)] @lambda
[(parameter_list) (bracketed_parameter_list) (implicit_parameter)] @parameters
(class_declaration name: (_) @name) @scope
(struct_declaration name: (_) @name) @scope
(interface_declaration name: (_) @name) @scope
(record_declaration name: (_) @name) @scope
(property_declaration name: (_) @name accessors: (_)) @scope
(event_declaration name: (_) @name accessors: (_)) @scope
(indexer_declaration "this" @name accessors: (_)) @scope

(if_statement) @if
(if_statement alternative: (if_statement) @else_if)
[(for_statement) (foreach_statement) (while_statement) (do_statement)] @loop
[(switch_statement) (switch_expression) (try_statement)] @nest
[(conditional_expression) (switch_expression_arm) "case" "when" "&&" "||" "??" "??=" "and" "or"] @branch
(switch_expression_arm . (discard)) @default
(catch_clause) @catch
"throw" @throw
(return_statement) @return
["==" "!=" "<=" ">="] @comparison
(binary_expression operator: ["<" ">"] @comparison)
(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @call)

[(comment) (documentation_comment)] @comment
[
  (string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)
  (character_literal)
] @string
[(integer_literal) (real_literal)] @number
