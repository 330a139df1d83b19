---
- name: Look for results that an interrupted run left
  benchlab.mysql.pending_results:
    root: "{{ lab_host_survey.root }}"
    study: "{{ lab_host_study.lease.id }}"
    state: packed
  register: benchmark_packed

- name: Collect them
  when: benchmark_packed.archive is not none or benchmark_packed.huge_pages_held
  ansible.builtin.include_tasks: "{{ item }}"
  loop: [collect.yml, discard.yml]
