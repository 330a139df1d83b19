---
# The name that earlier releases had for register.yml.
- name: Register the host in the study
  ansible.builtin.import_tasks: register.yml
