---
- name: Install the server builds
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: build
    software_install: true

- name: Note what is known of the server builds
  ansible.builtin.set_fact:
    mysql_build_installed: "{{ software_found.installed }}"
