---
- name: Fetch what an interrupted run left
  ansible.builtin.import_tasks: leftovers.yml

- name: Register the host
  benchlab.mysql.study_host:
    state: registered
    study: "{{ lab_host_study }}"
    description: "{{ lab_host_description }}"
    hosts: "{{ lab_host_preflight.hosts }}"
    tuning: "{{ host_tuning_result.knobs }}"
    tuning_warnings: "{{ host_tuning_result.warnings }}"
    warnings: "{{ lab_host_preflight.shared_machine }}"
    retry_failed: "{{ benchmark_retry_failed | bool }}"
  register: benchmark_enrolled
