---
- name: "Work out what is needed: {{ software_kind }}"
  benchlab.mysql.benchlab_software:
    do: plan
    kind: "{{ software_kind }}"
    study: "{{ lab_host_study }}"
    sysbench: "{{ software_sysbench }}"
    facts: "{{ lab_host_survey.facts }}"
    mirror: "{{ benchlab_mirror }}"
    conda_channel: "{{ benchlab_conda_channel }}"
    oracle_keys: "{{ benchlab_oracle_keys }}"
    follow_branches: "{{ software_install }}"
  register: software_plan

- name: "See what is installed: {{ software_kind }}"
  benchlab.mysql.benchlab_install:
    do: inspect
    root: "{{ lab_host_survey.root }}"
    given:
      pieces: "{{ software_plan.pieces }}"
      required: "{{ not software_install }}"
  register: software_found

- name: Install what is missing
  ansible.builtin.include_tasks: install.yml
  when: software_found.absent | length > 0 and not ansible_check_mode
