---
- name: Put back what an interrupted start changed on running servers
  benchlab.mysql.running_servers:
    root: "{{ benchlab_root }}"
    state: tidy
    passwords: "{{ lookup('benchlab.mysql.server_passwords', __lab_host_untidy) }}"
