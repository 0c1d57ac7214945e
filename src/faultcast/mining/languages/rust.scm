(function_item name: (_) @name parameters: (_) @parameters) @function
(macro_definition name: (_) @name) @function
(closure_expression parameters: (_) @parameters) @lambda
(impl_item type: (_) @name) @scope
(trait_item name: (_) @name) @scope
(mod_item name: (_) @name body: (_)) @scope
([(attribute_item) (inner_attribute_item)] @test
  (#match? @test "^#!?\\[((\\w+::)*(test|rstest|bench)\\b|cfg\\((all\\(([^(),]++,)*\\s*)?test\\s*[,)])"))

(else_clause (if_expression) @else_if)
[(for_expression) (while_expression) (loop_expression)] @loop
[(if_expression) (match_expression)] @nest
[(match_arm) (try_expression) "if"] @branch ; the keyword is also in guards and macros
(match_block . (_)) @default ; a match is exhaustive, so its last arm decides nothing
(let_declaration alternative: (_) @branch)
(let_chain "&&" @branch)
(binary_expression operator: ["&&" "||"] @branch)
(binary_expression operator: ["==" "!=" "<=" ">=" "<" ">"] @comparison)
(return_expression) @return
(call_expression function: (_) @call)
(macro_invocation macro: (_) @call)

[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(integer_literal) (float_literal)] @number
