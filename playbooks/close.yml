---
- name: Close the study
  hosts: all
  gather_facts: false
  module_defaults:
    group/benchlab.mysql.lab:
      caller: "{{ lab_host_study.lease.description }}"
  tasks:
    # If the server's host could not be reached and freed, its start goes on, and needs the agent.
    - name: Free the load host
      when:
        - inventory_hostname == lab_host_study.load_host
        - hostvars[lab_host_preflight.hosts[0]].lab_host_released.ended_processes is defined
      ansible.builtin.include_tasks: tasks/release.yml

    - name: Report
      when: not ansible_check_mode
      ansible.builtin.import_role:
        name: benchlab.mysql.benchmark
        tasks_from: close
