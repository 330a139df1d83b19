---
- name: Look at the host
  vars:
    __lab_host_checks: "{{ __lab_host_check | default(lab_host_lock | length > 0) }}"
  block:
    - name: Gather the host's facts
      benchlab.mysql.lab_facts:
        root: "{{ benchlab_root }}"
        check_root: "{{ __lab_host_checks }}"
        check_lock: "{{ lab_host_lock if __lab_host_checks else none }}"
        share_host: "{{ benchlab_share_host | bool }}"
      register: lab_host_survey

    - name: Note which root the facts have checked
      ansible.builtin.set_fact:
        __lab_host_checked: "{{ benchlab_root if __lab_host_checks else none }}"
