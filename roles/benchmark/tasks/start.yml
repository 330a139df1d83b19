---
# Each module on the host costs over half a second. So the runner also writes my.cnf, which would take the
# template module two, and drops the results that the start before it left.
- name: Plan the start
  benchlab.mysql.study_start_info:
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    start: "{{ benchmark_start }}"
  register: benchmark_planned

- name: Reserve huge pages
  ansible.builtin.import_role:
    name: benchlab.mysql.mysql_server
    tasks_from: huge_pages
  vars:
    mysql_server_config: "{{ benchmark_planned }}"

- name: Measure
  benchlab.mysql.benchmark_start:
    root: "{{ lab_host_survey.root }}"
    job: "{{ benchmark_planned.job }}"
    my_cnfs: ["{{ __benchmark_my_cnf }}"]
  vars:
    mysql_server_config: "{{ benchmark_planned }}"  # noqa: var-naming[no-role-prefix]
  register: benchmark_packed

- name: Collect the results
  ansible.builtin.import_tasks: collect.yml

- name: Halt, now that the results are safe
  when: benchmark_packed.halt is not none
  ansible.builtin.import_tasks: discard.yml
