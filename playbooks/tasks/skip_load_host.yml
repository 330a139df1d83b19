---
- name: Leave the load host out of this play
  when: inventory_hostname == lab_host_study.load_host
  ansible.builtin.meta: end_host
