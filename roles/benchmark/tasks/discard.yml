---
- name: Drop the host's copy of the results
  benchlab.mysql.benchlab_host:
    do: discard
    root: "{{ lab_host_survey.root }}"
    given:
      study: "{{ lab_host_study.lease.id }}"
      halt: "{{ benchmark_packed.halt | default(none) }}"
