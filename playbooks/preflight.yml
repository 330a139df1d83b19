---
# Hosts move in step here, so that all are checked before any is changed.
- name: Check the matrix and the hosts
  hosts: all
  gather_facts: false
  tasks:
    - name: Preflight
      ansible.builtin.import_role:
        name: benchlab.mysql.benchmark
        tasks_from: preflight
