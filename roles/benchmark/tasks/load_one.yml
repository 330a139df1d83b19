---
- name: Load the data, count it and keep a snapshot
  benchlab.mysql.dataset:
    root: "{{ lab_host_survey.root }}"
    load: "{{ benchmark_load.job }}"
    my_cnf: "{{ __benchmark_my_cnf }}"
    required: "{{ benchmark_data_required }}"
  vars:
    mysql_server_config: "{{ benchmark_load }}"  # noqa: var-naming[no-role-prefix]
