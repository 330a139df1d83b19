---
- name: Write the report
  run_once: true  # noqa: run-once[task] - this play is linear
  benchlab.mysql.study:
    state: closed
    study: "{{ lab_host_study }}"
    hosts: "{{ lab_host_preflight.hosts }}"
