(function_definition name: (_) @name) @function
(method_declaration name: (_) @name body: (_)) @function
[(anonymous_function) (arrow_function)] @lambda
(formal_parameters) @parameters
(class_declaration name: (_) @name) @scope
(trait_declaration name: (_) @name) @scope
(enum_declaration name: (_) @name) @scope

(if_statement) @if
(else_clause (if_statement) @else_if)
[(for_statement) (foreach_statement) (while_statement) (do_statement)] @loop
[(switch_statement) (match_expression) (try_statement)] @nest
[(else_if_clause) (case_statement) (match_conditional_expression) (conditional_expression)] @branch
["&&" "||" "and" "or" "??" "??="] @branch
(catch_clause) @catch
(throw_expression) @throw
(return_statement) @return
["==" "!=" "===" "!==" "<>" "<=" ">=" "<" ">" "<=>"] @comparison
(function_call_expression function: [(name) (qualified_name)] @call)
(member_call_expression name: (name) @call)
(nullsafe_member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(object_creation_expression [(name) (qualified_name)] @call)

(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression) (text)] @string
[(integer) (float)] @number
