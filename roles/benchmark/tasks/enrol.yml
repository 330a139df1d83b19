---
- name: Look for results that an interrupted run left
  benchlab_host:
    do: pack
    root: "{{ lab_host_survey.root }}"
    given:
      study: "{{ lab_host_study.lease.id }}"
  register: benchmark_packed

- name: Collect them
  when: benchmark_packed.archive is not none or benchmark_packed.huge_pages_held
  ansible.builtin.include_tasks: collect.yml

- name: Record the host
  benchlab_study:
    do: enrol
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    hosts: "{{ lab_host_preflight.hosts }}"
    tuning: "{{ host_tuning_result.knobs }}"
    notices: "{{ host_tuning_result.warnings }}"
    retry_failed: "{{ benchmark_retry_failed | bool }}"
  register: benchmark_enrolled
