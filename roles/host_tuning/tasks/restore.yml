---
# Not tied to host_tuning_enabled, which may have been turned off since the host was tuned.
- name: Restore the kernel's settings
  when: "'tuning.json' in lab_host_survey.saved_settings"
  become: true
  benchlab.mysql.benchlab_tuning:
    do: restore
    root: "{{ lab_host_survey.root }}"

- name: Restore what logind does at logout
  when: "'logind.json' in lab_host_survey.saved_settings"
  become: true
  benchlab.mysql.benchlab_tuning:
    do: restore_logind
    root: "{{ lab_host_survey.root }}"
