---
- name: Wait for a quiet host
  when: benchmark_enrolled.rounds | length > 0
  ansible.builtin.import_role:
    name: host_tuning
    tasks_from: quiet

# A loop cannot be ended early, so each round works out on entry what it has left to do.
- name: Run each round
  ansible.builtin.include_tasks: round.yml
  loop: "{{ benchmark_enrolled.rounds }}"
  loop_control:
    loop_var: benchmark_round

- name: End the last start
  when: benchmark_enrolled.rounds | length > 0
  ansible.builtin.import_tasks: discard.yml
