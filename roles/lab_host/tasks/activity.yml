---
- name: Ask what the lab is doing
  benchlab.mysql.lab_facts:
    root: "{{ benchlab_root }}"
    gather: activity
  register: lab_host_activity
