---
- name: Ask the hosts
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask what the lab is doing
      ansible.builtin.import_role:
        name: benchlab.mysql.lab_host
        tasks_from: activity
