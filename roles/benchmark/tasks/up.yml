---
- name: Plan the first variant
  benchlab.mysql.study_server_info:
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
  register: benchmark_first

- name: Reserve huge pages
  when: benchmark_first.server is not none
  ansible.builtin.import_role:
    name: benchlab.mysql.mysql_server
    tasks_from: huge_pages
  vars:
    mysql_server_config: "{{ benchmark_first.server }}"

- name: Start the server and read it back
  when: benchmark_first.server is not none
  benchlab.mysql.benchmark_start:
    root: "{{ lab_host_survey.root }}"
    job: "{{ benchmark_first.server.job }}"
    my_cnfs: ["{{ __benchmark_my_cnf }}"]
    state: running
  vars:
    mysql_server_config: "{{ benchmark_first.server }}"  # noqa: var-naming[no-role-prefix]
  register: mysql_server_started  # noqa: var-naming[no-role-prefix]

- name: Say how to connect
  when: not ansible_check_mode
  block:
    - name: Work out the commands that connect
      benchlab.mysql.study_server_info:
        study: "{{ lab_host_study }}"
        host: "{{ lab_host_description }}"
        client: "{{ mysql_server_started.client }}"
      register: benchmark_connect

    - name: Show the commands that connect
      ansible.builtin.debug:
        msg: "{{ benchmark_connect.advice }}"
