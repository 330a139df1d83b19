---
- name: Tune the kernel
  when: host_tuning_enabled | bool
  become: true
  benchlab.mysql.benchlab_tuning:
    do: apply
    root: "{{ lab_host_survey.root }}"
    given:
      system_root: "{{ host_tuning_system_root }}"
      settings:
        governor: "{{ host_tuning_governor }}"
        turbo: "{{ host_tuning_turbo }}"
        smt: "{{ host_tuning_smt }}"
        thp: "{{ host_tuning_thp }}"
        swappiness: "{{ host_tuning_swappiness }}"
        numa_balancing: "{{ host_tuning_numa_balancing }}"
  register: host_tuning_applied

# Not tied to host_tuning_enabled: it changes no measurement, and a start needs it to outlive SSH.
- name: Keep logind from killing the lab's processes at logout
  when: host_tuning_survive_logout | bool and lab_host_survey.facts.kills_at_logout | default(none) is true
  become: true
  benchlab.mysql.benchlab_tuning:
    do: spare_at_logout
    root: "{{ lab_host_survey.root }}"
    given:
      system_root: "{{ host_tuning_system_root }}"
  register: host_tuning_spared
  # A user without sudo can still measure.
  ignore_errors: true

- name: Warn that a logout will end the lab's processes
  when: host_tuning_spared is failed
  benchlab.mysql.benchlab_tuning:
    do: warn_of_logout
    root: "{{ lab_host_survey.root }}"
    given:
      cause: "{{ host_tuning_spared.msg }}"

- name: Note the tuning
  ansible.builtin.set_fact:
    host_tuning_result:
      changed: "{{ host_tuning_applied is changed or host_tuning_spared is changed }}"
      knobs: "{{ host_tuning_applied.knobs | default({}) }}"
      warnings: "{{ host_tuning_applied.notices | default([]) }}"
