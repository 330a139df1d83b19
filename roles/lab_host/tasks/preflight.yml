---
- name: Read the matrix
  benchlab_study:
    do: open
    purpose: "{{ lab_host_purpose }}"
    matrix: "{{ lab_host_matrix }}"
    overrides: "{{ lab_host_matrix_set }}"
    smoke: "{{ lab_host_smoke | bool }}"
    results_dir: "{{ lab_host_results_dir }}"
    check_mode: "{{ ansible_check_mode }}"
  register: lab_host_study

- name: Survey the host
  ansible.builtin.import_tasks: survey.yml

- name: Check that the host can hold the study
  benchlab_study:
    do: preflight
    study: "{{ lab_host_study }}"
    host: "{{ inventory_hostname }}"
    surveys: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'lab_host_survey'))) }}"
  register: lab_host_preflight
