---
- name: Take the host
  ansible.builtin.import_role:
    name: benchlab.mysql.lab_host

- name: Tune the host
  ansible.builtin.import_role:
    name: benchlab.mysql.host_tuning
