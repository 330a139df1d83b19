---
# ansible-playbook playbooks/provision.yml -e matrix=FILE
- name: Preflight
  ansible.builtin.import_playbook: preflight.yml
  vars:
    benchmark_purpose: provision

- name: Provision  # noqa: run-once[play]
  hosts: all
  strategy: free
  gather_facts: false
  tasks:
    - name: Hold the host
      block:
        - name: Provision the load host
          when: inventory_hostname == lab_host_study.load_host
          ansible.builtin.include_tasks: tasks/provision_load_host.yml

        - name: Install the software
          ansible.builtin.import_tasks: tasks/install.yml

        - name: Load the data
          ansible.builtin.import_role:
            name: benchlab.mysql.benchmark
            tasks_from: load
      always:
        - name: Free the host
          ansible.builtin.import_tasks: tasks/release.yml
