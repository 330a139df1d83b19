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
    dataset_required: false  # noqa: var-naming[no-role-prefix]

- name: Run the rounds
  when: not ansible_check_mode
  ansible.builtin.import_role:
    name: benchlab.mysql.benchmark
