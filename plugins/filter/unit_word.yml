---
DOCUMENTATION:
  name: unit_word
  short_description: Quote one word of a systemd setting
  description: Quote one word of a systemd setting.
  options:
    _input:
      description: The text.
      type: str
      required: true
    in_command:
      description: Whether the word is part of a command, in which systemd expands C($).
      type: bool
      default: false

EXAMPLES: |
  # In a template:
  # Environment={{ 'A=b c' | benchlab.mysql.unit_word }}

RETURN:
  _value:
    description: The text to write.
    type: str
