---
- name: Close the study
  hosts: all
  gather_facts: false
  tasks:
    - name: Report
      when: not ansible_check_mode
      ansible.builtin.import_role:
        name: benchlab.mysql.benchmark
        tasks_from: close
