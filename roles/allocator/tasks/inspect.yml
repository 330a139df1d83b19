---
- name: Inspect the allocators
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: allocator
    software_install: false
    software_state: present

- name: Record the allocators as facts
  ansible.builtin.import_tasks: facts.yml
