---
- name: Remove the containers
  hosts: all
  gather_facts: false
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Remove the container
      become: true
      containers.podman.podman_container:
        name: "{{ container_name }}"
        state: absent

    - name: Remove the scenario's results
      when: results_dir is defined
      # The hosts share the folder, so two removals at once would trip over each other.
      run_once: true # noqa: run-once[task]
      ansible.builtin.file:
        path: "{{ results_dir }}"
        state: absent
