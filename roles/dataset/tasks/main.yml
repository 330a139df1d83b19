---
- name: Check the scripts and the server options
  when: not ansible_check_mode
  ansible.builtin.import_tasks: probe.yml

- name: Find the data sets that are missing
  benchlab.mysql.benchlab_study:
    do: loads
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    present: "{{ lab_host_survey.datasets }}"
    check_mode: "{{ ansible_check_mode }}"
  register: dataset_missing

- name: Load each data set
  ansible.builtin.include_tasks: load.yml
  loop: "{{ range(dataset_missing.loads | length) | list }}"
  loop_control:
    loop_var: dataset_index
  vars:
    dataset_load: "{{ dataset_missing.loads[dataset_index] }}"
