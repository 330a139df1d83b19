---
- name: Fetch what an interrupted run left
  ansible.builtin.import_tasks: leftovers.yml

- name: Record the host
  benchlab.mysql.benchlab_study:
    do: enrol
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    hosts: "{{ lab_host_preflight.hosts }}"
    tuning: "{{ host_tuning_result.knobs }}"
    notices: "{{ host_tuning_result.warnings }}"
    cautions: "{{ lab_host_preflight.cautions }}"
    retry_failed: "{{ benchmark_retry_failed | bool }}"
  register: benchmark_enrolled
