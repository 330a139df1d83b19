---
- name: Inspect the server builds
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: build
    software_install: false
    software_state: present

- name: Record the server builds as facts
  ansible.builtin.import_tasks: facts.yml
