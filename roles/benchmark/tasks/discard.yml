---
- name: Drop the host's copy of the results
  benchlab.mysql.pending_results:
    root: "{{ lab_host_survey.root }}"
    study: "{{ lab_host_study.lease.id }}"
    state: absent

- name: Fail if the study cannot go on
  when: benchmark_packed.halt | default(none) is not none
  ansible.builtin.fail:
    msg: "{{ benchmark_packed.halt }}"
