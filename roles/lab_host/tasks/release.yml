---
- name: End the lab's processes and unlock the host
  benchlab.mysql.host_lock:
    root: "{{ benchlab_root }}"
    state: unlocked
    only_id: "{{ lab_host_only_lock }}"
  register: lab_host_released
  # As when it was taken, a study's own lock is no lasting change.
  changed_when: lab_host_released.changed and (benchmark_study is undefined or lab_host_released.ended_processes | default(false))

- name: Give back huge pages
  when: lab_host_released.huge_pages_held
  become: true
  benchlab.mysql.huge_pages:
    root: "{{ lab_host_released.root }}"
    state: absent

- name: Tidy up on running servers
  when: lab_host_released.untidy_servers | length > 0
  ansible.builtin.import_tasks: tidy.yml
  vars:
    __lab_host_untidy: "{{ lab_host_released.untidy_servers }}"
