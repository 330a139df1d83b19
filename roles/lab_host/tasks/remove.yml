---
- name: Drop what the lab made on running servers
  when: lab_host_survey.visited_servers | length > 0
  benchlab.mysql.running_servers:
    root: "{{ lab_host_survey.root }}"
    state: absent
    passwords: "{{ lookup('benchlab.mysql.server_passwords', lab_host_survey.visited_servers) }}"

- name: Remove benchlab_root
  become: "{{ lab_host_survey.made_with_sudo or omit }}"
  benchlab.mysql.lab_root:
    root: "{{ lab_host_survey.root }}"
    state: absent

- name: Remove the user that mysqld ran as
  when: lab_host_survey.owns_user
  ansible.builtin.user:
    name: benchlab
    state: absent

- name: Note that the host is no longer prepared
  ansible.builtin.set_fact:
    __lab_host_checked_root: null
    __lab_host_prepared_root: null
