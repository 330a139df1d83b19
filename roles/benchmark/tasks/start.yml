---
# With its imports this is eight tasks, two of them for huge pages only. Each costs half a second.
- name: Plan the start
  benchlab_study:
    do: job
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    start: "{{ benchmark_start }}"
  register: benchmark_planned

- name: Configure the server
  ansible.builtin.import_role:
    name: mysql_server
    tasks_from: configure
  vars:
    mysql_server_config: "{{ benchmark_planned }}"

- name: Measure
  benchlab_runner:
    do: measure
    root: "{{ lab_host_survey.root }}"
    given: "{{ benchmark_planned.job }}"
  register: benchmark_packed

- name: Collect the results
  ansible.builtin.import_tasks: collect.yml
