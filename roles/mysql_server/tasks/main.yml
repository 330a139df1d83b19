---
- name: Start the first variant of the study
  ansible.builtin.include_role:
    name: benchlab.mysql.benchmark
    tasks_from: up
