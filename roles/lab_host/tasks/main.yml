---
- name: Prepare the host
  when: lab_host_state == 'present'
  ansible.builtin.import_tasks: prepare.yml
  vars:
    __lab_host_will_lock: "{{ lab_host_lock | length > 0 }}"

- name: Wait for the running start, then lock the host
  when: lab_host_state == 'present' and lab_host_lock | length > 0
  benchlab.mysql.host_lock:
    root: "{{ lab_host_survey.root }}"
    lock: "{{ lab_host_lock | combine({'host': inventory_hostname}) }}"
    share_host: "{{ benchlab_share_host | bool }}"
    ended: "{{ lab_host_earlier_run.ended | default(none) }}"
  register: lab_host_claim
  # A study unlocks the host when it ends, so its lock is no lasting change.
  changed_when: lab_host_claim.changed and (benchmark_study is undefined or lab_host_claim.made_root | default(false))

- name: Tidy up on running servers
  when: lab_host_claim.untidy_servers | default([]) | length > 0
  ansible.builtin.import_tasks: tidy.yml
  vars:
    __lab_host_untidy: "{{ lab_host_claim.untidy_servers }}"

- name: Remove the lab
  when: lab_host_state == 'absent'
  ansible.builtin.include_tasks: absent.yml
