---
- name: Register the host in the study
  when: not ansible_check_mode
  ansible.builtin.import_role:
    name: benchlab.mysql.benchmark
    tasks_from: register

- name: Load the data
  when: ansible_check_mode or benchmark_enrolled.rounds | length > 0
  ansible.builtin.import_role:
    name: benchlab.mysql.benchmark
    tasks_from: load
  vars:
    benchmark_data_required: false

- name: Run the rounds
  when: not ansible_check_mode
  ansible.builtin.import_role:
    name: benchlab.mysql.benchmark
