---
- name: Take and tune the host
  ansible.builtin.import_tasks: take.yml

- name: Install sysbench
  ansible.builtin.import_role:
    name: benchlab.mysql.sysbench

- name: Free the host
  ansible.builtin.import_tasks: release.yml

- name: Skip the server's steps
  ansible.builtin.import_tasks: skip_load_host.yml
