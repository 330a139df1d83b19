---
DOCUMENTATION:
  name: cnf_value
  short_description: Quote a value as my.cnf reads it back unchanged
  description: Quote a value as my.cnf reads it back unchanged.
  options:
    _input:
      description: The text.
      type: str
      required: true

EXAMPLES: |
  # In a template:
  # init_connect = {{ statement | benchlab.mysql.cnf_value }}

RETURN:
  _value:
    description: The text to write.
    type: str
