---
- name: Take and tune the host
  ansible.builtin.import_tasks: take.yml

- name: Install the server builds
  ansible.builtin.import_role:
    name: mysql_build

- name: Install the allocators
  ansible.builtin.import_role:
    name: allocator

- name: Install sysbench
  ansible.builtin.import_role:
    name: sysbench
