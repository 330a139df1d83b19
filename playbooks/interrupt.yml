---
# What `benchlab run` does on Ctrl-C, given study_id and results_dir.
- name: Stop one study, and fetch what it finished
  hosts: all
  gather_facts: false
  module_defaults:
    group/benchlab.mysql.lab:
      caller: "{{ study_description | default('') }}"
  tasks:
    - name: Free the host
      ansible.builtin.import_role:
        name: benchlab.mysql.lab_host
        tasks_from: release
      vars:
        lab_host_only_lease: "{{ study_id }}"

    - name: Fetch the finished measurements
      when: not lab_host_released.is_displaced
      ansible.builtin.import_role:
        name: benchlab.mysql.benchmark
        tasks_from: leftovers
      vars:
        lab_host_survey: "{{ lab_host_released }}"  # noqa: var-naming[no-role-prefix]
        lab_host_study: {folder: "{{ results_dir }}", lease: {id: "{{ study_id }}"}}  # noqa: var-naming[no-role-prefix]
