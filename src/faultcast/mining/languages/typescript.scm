(abstract_class_declaration name: (_) @name) @scope
(internal_module name: (_) @name body: (_)) @scope

(template_literal_type) @string
