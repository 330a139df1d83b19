---
- name: Inspect sysbench
  ansible.builtin.import_role:
    name: benchlab.mysql.software
  vars:
    software_kind: sysbench
    software_install: false
    software_state: present
    software_sysbench:
      source: "{{ sysbench_source }}"
      repo: "{{ sysbench_repo }}"
      ref: "{{ sysbench_ref }}"

- name: Record sysbench for later roles
  ansible.builtin.set_fact:
    sysbench_installed: "{{ software_found.installed.sysbench | default({}) }}"
