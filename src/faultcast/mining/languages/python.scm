(function_definition name: (_) @name parameters: (_) @parameters) @function
(decorated_definition) @wrapper
(lambda) @lambda
(lambda_parameters) @parameters
(class_definition name: (_) @name) @scope

(if_statement) @if
[(for_statement) (while_statement)] @loop
[(try_statement) (match_statement)] @nest
[(elif_clause) (conditional_expression) (if_clause) (for_in_clause) (case_clause) "and" "or"] @branch
(case_clause . (case_pattern "_") . [(block) (if_clause)]) @default
(except_clause) @catch
(raise_statement) @throw
(return_statement) @return
(comparison_operator) @comparison
(call function: [(identifier) @call (attribute attribute: (_) @call)])

(comment) @comment
(expression_statement . (string) @comment .)
(string) @string
[(integer) (float)] @number
