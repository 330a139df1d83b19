---
DOCUMENTATION:
  name: unit_path
  short_description: Write a path for a systemd setting that takes no quotes
  description: Write a path for a systemd setting that takes no quotes.
  options:
    _input:
      description: The text.
      type: str
      required: true

EXAMPLES: |
  # In a template:
  # WorkingDirectory={{ folder | benchlab.mysql.unit_path }}

RETURN:
  _value:
    description: The text to write.
    type: str
