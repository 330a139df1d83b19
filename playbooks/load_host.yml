---
# For a matrix with `client.host`. The two hosts move in step, because each needs the other's answers.
- name: Set up the load host
  hosts: all
  gather_facts: false
  module_defaults:
    group/benchlab.mysql.lab:
      caller: "{{ lab_host_study.lease.description }}"
  tasks:
    - name: Go on at once if the matrix has no load host
      when: lab_host_study.load_host is none
      ansible.builtin.meta: end_play

    - name: Hold both hosts
      block:
        # First, because a start that an earlier run left may still be using the agent.
        - name: Take the server's host
          when: inventory_hostname != lab_host_study.load_host
          ansible.builtin.include_tasks: tasks/take_server.yml

        - name: Take the load host
          when:
            - inventory_hostname == lab_host_study.load_host
            - hostvars[lab_host_preflight.hosts[0]].benchmark_route.server_address is defined
          ansible.builtin.include_tasks: tasks/take_load_host.yml

        - name: Connect the server's host to the load host
          when: inventory_hostname != lab_host_study.load_host and not ansible_check_mode
          ansible.builtin.include_role:
            name: benchlab.mysql.benchmark
            tasks_from: connect

        - name: Note that this host is ready
          ansible.builtin.set_fact:
            __benchmark_is_ready: true
      always:
        - name: Free a host that failed
          when: __benchmark_is_ready is undefined
          ansible.builtin.include_tasks: tasks/release.yml
