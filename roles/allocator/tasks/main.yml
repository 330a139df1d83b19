---
- name: Install or remove the allocators
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: allocator
    software_install: true
    software_state: "{{ allocator_state }}"

- name: Record the allocators as facts
  ansible.builtin.import_tasks: facts.yml
