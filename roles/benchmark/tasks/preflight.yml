---
- name: Read the matrix
  benchlab.mysql.study:
    state: open
    purpose: "{{ benchmark_purpose }}"
    matrix: "{{ benchmark_matrix }}"
    overrides: "{{ benchmark_matrix_set }}"
    smoke: "{{ benchmark_smoke | bool }}"
    results_dir: "{{ benchmark_results_dir }}"
    matrix_json: "{{ benchmark_matrix_json }}"
  register: lab_host_study  # noqa: var-naming[no-role-prefix]

- name: Gather the host's facts
  ansible.builtin.import_role:
    name: benchlab.mysql.lab_host
    tasks_from: survey

- name: Check that the host can hold the study
  benchlab.mysql.study_host:
    state: checked
    study: "{{ lab_host_study }}"
    host: "{{ inventory_hostname }}"
    facts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'lab_host_survey'))) }}"
  register: lab_host_preflight  # noqa: var-naming[no-role-prefix]

# Facts outrank the inventory, so a study installs what its matrix names and nothing else.
- name: Tell the other roles what the study needs  # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    lab_host_earlier_run: {ended: "{{ lab_host_preflight.ended }}"}
    mysql_build_builds: "{{ lab_host_study.build_entries }}"
    mysql_build_profiled: "{{ lab_host_study.profile }}"
    mysql_build_state: present
    allocator_libraries: "{{ lab_host_study.allocator_entries }}"
    allocator_state: present
    sysbench_perf: "{{ lab_host_study.profile }}"
    sysbench_state: present
