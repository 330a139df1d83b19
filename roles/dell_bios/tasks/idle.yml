---
- name: Ask the host whether a study is using it
  benchlab.mysql.lab_facts:
    root: "{{ benchlab_root }}"
    gather: activity
    other_roots: "{{ not benchlab_share_host | bool }}"
  register: dell_bios_activity
  # The next task judges a host that gives no answer.
  ignore_unreachable: true
  failed_when: false

- name: Fail if a study may be using the host
  benchlab.mysql.host_idle_info:
    host: "{{ inventory_hostname }}"
    answer: "{{ dell_bios_activity }}"
    allow_unreachable: "{{ dell_bios_allow_unreachable | bool }}"
    is_staged: "{{ dell_bios_is_staged }}"
