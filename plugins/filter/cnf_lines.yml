---
DOCUMENTATION:
  name: cnf_lines
  short_description: List the name and value of each line that a mapping of server options makes
  description: List the name and value of each line that a mapping of server options makes.
  options:
    _input:
      description: The options. A list stands for an option that is given several times.
      type: dict
      required: true

EXAMPLES: |
  # In a template:
  # {% for name, value in options | benchlab.mysql.cnf_lines %}{{ name }} = {{ value }}{% endfor %}

RETURN:
  _value:
    description: Pairs of a name and a value, which is null for a flag.
    type: list
