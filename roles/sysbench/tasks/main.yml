---
- name: Install or remove sysbench
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: sysbench
    software_install: true
    software_state: "{{ sysbench_state }}"
    software_sysbench:
      source: "{{ sysbench_source }}"
      repo: "{{ sysbench_repo }}"
      ref: "{{ sysbench_ref }}"

- name: Record sysbench for later roles
  ansible.builtin.set_fact:
    sysbench_installed: "{{ software_found.installed.sysbench | default({}) }}"
