---
- name: Measure, and tear down
  ansible.builtin.import_playbook: ../shared/verify.yml

- name: Check the host's own MariaDB
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: Describe it
      ansible.builtin.import_tasks: tasks/describe.yml

    - name: Read how it was
      ansible.builtin.slurp:
        src: /root/neighbour.json
      register: before

    - name: It is the same process, and unchanged
      ansible.builtin.assert:
        that: neighbour == before.content | b64decode | from_json
