---
- name: Install or remove the server builds
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: build
    software_install: true
    software_state: "{{ mysql_build_state }}"

- name: Record the server builds as facts
  ansible.builtin.import_tasks: facts.yml
