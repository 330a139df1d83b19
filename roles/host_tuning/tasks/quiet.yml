---
- name: Look for other work on the host
  benchlab.mysql.wait_for_quiet:
    root: "{{ benchlab_root }}"
    timeout: "{{ host_tuning_resync_wait }}"
    announce: true
    system_root: "{{ host_tuning_system_root }}"
  register: host_tuning_looked

- name: Wait for the RAID resync
  when: host_tuning_looked.must_wait
  benchlab.mysql.wait_for_quiet:
    root: "{{ benchlab_root }}"
    timeout: "{{ host_tuning_resync_wait }}"
    system_root: "{{ host_tuning_system_root }}"
  register: host_tuning_waited

- name: Note what may disturb the measurements
  ansible.builtin.set_fact:
    host_tuning_quiet:
      warnings: "{{ (host_tuning_waited if host_tuning_looked.must_wait else host_tuning_looked).warning_messages }}"
