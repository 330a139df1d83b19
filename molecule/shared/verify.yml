---
- name: Measure the matrix
  ansible.builtin.import_playbook: ../../playbooks/benchmark.yml

- name: Check what arrived on the control node
  hosts: all
  gather_facts: false
  vars:
    command: "{{ ansible_playbook_python }} -m benchlab"
    planned: "{{ lookup('pipe', command ~ ' plan --json ' ~ matrix | quote) | from_json }}"
    rows: >-
      {{ lookup('pipe', command ~ ' export ' ~ results_dir | quote) | community.general.from_csv
         | selectattr('host', 'eq', inventory_hostname) }}
  tasks:
    - name: Every cell is measured under the allocator asked for
      ansible.builtin.assert:
        that:
          - rows | map(attribute='status') | list == ['ok'] * planned.cells
          - rows | map(attribute='qps') | map('float') | min > 0
          - rows | map(attribute='allocator_loaded') | unique | length == planned.variants
        fail_msg: "The rows: {{ rows }}"

    - name: Find the raw files
      delegate_to: localhost
      ansible.builtin.find:
        paths: "{{ results_dir }}/hosts/{{ inventory_hostname }}"
        patterns: [my.cnf, error.log, sysbench.log, samples.json, result.json]
        size: 100
        recurse: true
      register: raw

    - name: Each start has all five
      ansible.builtin.assert:
        that: raw.matched == 5 * planned.starts

- name: Tear the lab down
  ansible.builtin.import_playbook: ../../playbooks/teardown.yml

- name: Check that nothing is left
  hosts: all
  gather_facts: false
  tasks:
    - name: Look for the root
      ansible.builtin.stat:
        path: "{{ lab_host_survey.root }}"
      register: root

    - name: It belonged to the SSH user, and is gone
      ansible.builtin.assert:
        that:
          - lab_host_survey.root is match('/home/tester/')
          - not root.stat.exists
