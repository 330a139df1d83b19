---
- name: Ask what the lab is doing
  benchlab.mysql.benchlab_host:
    do: activity
    root: "{{ benchlab_root }}"
  register: lab_host_activity
