---
- name: Look at the host
  benchlab.mysql.benchlab_host:
    do: survey
    root: "{{ benchlab_root }}"
    given:
      wanted_lease: "{{ lab_host_study.lease | default(none) }}"
      share_host: "{{ benchlab_share_host | bool }}"
  register: lab_host_survey
