---
- name: Remove benchlab_root
  become: "{{ lab_host_survey.made_with_sudo or omit }}"
  benchlab.mysql.benchlab_host:
    do: remove_root
    root: "{{ lab_host_survey.root }}"

- name: Remove the user that mysqld ran as
  when: lab_host_survey.owns_user
  ansible.builtin.user:
    name: benchlab
    state: absent
