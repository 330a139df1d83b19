---
# ansible-playbook playbooks/up.yml -e matrix=FILE
- name: Preflight
  ansible.builtin.import_playbook: preflight.yml
  vars:
    benchmark_purpose: up

- name: Leave a server running
  hosts: all
  gather_facts: false
  tasks:
    - name: Skip the load host
      ansible.builtin.import_tasks: tasks/skip_load_host.yml

    - name: Hold the host until `stop`
      block:
        - name: Install the software
          ansible.builtin.import_tasks: tasks/install.yml

        - name: Load the data
          ansible.builtin.import_role:
            name: benchlab.mysql.benchmark
            tasks_from: load

        - name: Start the server
          ansible.builtin.import_role:
            name: benchlab.mysql.benchmark
            tasks_from: up
      always:
        - name: Free the host if the server did not start
          when: mysql_server_started is not defined or mysql_server_started is failed
          ansible.builtin.import_tasks: tasks/release.yml
