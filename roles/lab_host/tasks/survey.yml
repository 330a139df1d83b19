---
- name: Look at the host
  benchlab_host:
    do: survey
    root: "{{ benchlab_root }}"
    given:
      wanted_lease: "{{ lab_host_study.lease | default(none) }}"
  register: lab_host_survey
