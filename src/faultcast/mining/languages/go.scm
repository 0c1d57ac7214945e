(function_declaration name: (_) @name parameters: (_) @parameters body: (_)) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @receiver))
  name: (_) @name parameters: (_) @parameters body: (_)) @function
(func_literal parameters: (_) @parameters) @lambda

(if_statement) @if
(if_statement alternative: (if_statement) @else_if)
(for_statement) @loop
[(expression_switch_statement) (type_switch_statement) (select_statement)] @nest
["case" "&&" "||"] @branch
(return_statement) @return
["==" "!=" "<=" ">=" "<" ">"] @comparison
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])

(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal) (imaginary_literal)] @number
