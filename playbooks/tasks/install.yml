---
- name: Take and tune the host
  ansible.builtin.import_tasks: take.yml

- name: Install the server builds
  ansible.builtin.import_role:
    name: benchlab.mysql.mysql_build

- name: Install the allocators
  ansible.builtin.import_role:
    name: benchlab.mysql.allocator

- name: Install sysbench
  ansible.builtin.import_role:
    name: benchlab.mysql.sysbench
