---
- name: Take and tune the host
  ansible.builtin.import_tasks: take.yml

- name: Install or find sysbench
  ansible.builtin.include_role:
    name: benchlab.mysql.sysbench
    tasks_from: "{{ 'main' if __benchmark_installs | default(true) else 'inspect' }}"

- name: Start the agent
  when: not ansible_check_mode
  ansible.builtin.include_role:
    name: benchlab.mysql.benchmark
    tasks_from: agent
