---
- name: Tune the kernel
  when: host_tuning_enabled | bool
  become: true
  benchlab_tuning:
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

- name: Note the tuning
  ansible.builtin.set_fact:
    host_tuning_result:
      changed: "{{ host_tuning_applied.changed }}"
      knobs: "{{ host_tuning_applied.knobs | default({}) }}"
      warnings: "{{ host_tuning_applied.notices | default([]) }}"
