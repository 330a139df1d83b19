---
- name: Tune the host
  when: host_tuning_state == 'tuned'
  ansible.builtin.include_tasks: tune.yml

- name: Restore the host's settings
  when: host_tuning_state == 'restored'
  ansible.builtin.include_tasks: restore.yml
