---
- name: Read the matrix
  benchlab.mysql.benchlab_study:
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

- name: Fail if a copy of the results folder is being measured
  when: lab_host_survey.moved_from is not none
  benchlab.mysql.benchlab_study:
    do: ended_run
    lease: "{{ lab_host_survey.moved_from }}"
  register: lab_host_earlier_run

- name: Check that the host can hold the study
  benchlab.mysql.benchlab_study:
    do: preflight
    study: "{{ lab_host_study }}"
    host: "{{ inventory_hostname }}"
    surveys: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'lab_host_survey'))) }}"
  register: lab_host_preflight

# Facts outrank the inventory, so a study installs what its matrix names and nothing else.
- name: Tell the roles which software the study needs  # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    mysql_build_builds: "{{ lab_host_study.build_entries }}"
    mysql_build_profiled: "{{ lab_host_study.profile }}"
    mysql_build_state: present
    allocator_libraries: "{{ lab_host_study.allocator_entries }}"
    allocator_state: present
    sysbench_perf: "{{ lab_host_study.profile }}"
    sysbench_state: present
