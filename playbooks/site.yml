---
# ansible-playbook playbooks/site.yml -e matrix=FILE -e results_dir=DIR
- name: Preflight
  ansible.builtin.import_playbook: preflight.yml

- name: Set up the load host
  ansible.builtin.import_playbook: load_host.yml

- name: Provision and benchmark  # noqa: run-once[play]
  hosts: all
  strategy: free
  gather_facts: false
  # By this the host tells the run that holds it from one of a copied results folder.
  module_defaults:
    group/benchlab.mysql.lab:
      caller: "{{ lab_host_study.lease.description }}"
  tasks:
    - name: Skip the load host
      ansible.builtin.import_tasks: tasks/skip_load_host.yml

    - name: Hold the host
      block:
        - name: Install the software
          ansible.builtin.import_tasks: tasks/install.yml

        - name: Measure
          ansible.builtin.import_tasks: tasks/measure.yml
      always:
        - name: Free the host
          ansible.builtin.import_tasks: tasks/release.yml

- name: Close
  ansible.builtin.import_playbook: close.yml
