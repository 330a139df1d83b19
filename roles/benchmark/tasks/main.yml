---
- name: Wait for a quiet host
  when: benchmark_enrolled.rounds | length > 0
  ansible.builtin.import_role:
    name: benchlab.mysql.host_tuning
    tasks_from: quiet

- name: Keep the host's warnings with the results
  when: benchmark_enrolled.rounds | length > 0
  benchlab.mysql.study_host:
    state: warned
    study: "{{ lab_host_study }}"
    host: "{{ inventory_hostname }}"
    warnings: "{{ host_tuning_quiet.warnings + host_tuning_result.warnings + lab_host_preflight.warning_messages }}"

- name: Keep the load host's warnings with the results
  when: benchmark_enrolled.rounds | length > 0 and lab_host_study.load_host is not none
  benchlab.mysql.study_host:
    state: warned
    study: "{{ lab_host_study }}"
    host: "{{ inventory_hostname }}"
    about: "{{ lab_host_study.load_host }}"
    warnings: "{{ benchmark_load_host.warnings }}"

# A loop cannot be ended early, so each round works out on entry what it has left to do.
- name: Run each round
  ansible.builtin.include_tasks: round.yml
  loop: "{{ benchmark_enrolled.rounds }}"
  loop_control:
    loop_var: benchmark_round

- name: End the last start
  when: benchmark_enrolled.rounds | length > 0
  ansible.builtin.import_tasks: discard.yml
