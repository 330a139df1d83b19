---
- name: Install the allocators
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: allocator
    software_install: true

- name: Note what is known of the allocators
  ansible.builtin.set_fact:
    allocator_installed: "{{ software_found.installed }}"
