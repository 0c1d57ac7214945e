(function_definition (try_statement)) @function
(operator_cast) @name
(template_declaration) @wrapper
(lambda_expression) @lambda
(abstract_function_declarator parameters: (_) @parameters)
(class_specifier name: (_) @name body: (_)) @scope
(struct_specifier name: (_) @name body: (_)) @scope
(union_specifier name: (_) @name body: (_)) @scope

(for_range_loop) @loop
(try_statement) @nest
["and" "or"] @branch
(catch_clause) @catch
(throw_statement) @throw
(co_return_statement) @return
(call_expression function: [(qualified_identifier) (template_function)] @call)
(new_expression type: (_) @call)

(raw_string_literal) @string
