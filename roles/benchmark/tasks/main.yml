---
# A playbook that has called the entry point preflight also calls load_host and close.
- name: See whether the playbook has begun the study
  ansible.builtin.set_fact:
    __benchmark_runs_all: "{{ not __benchmark_is_begun | default(false) }}"
    __benchmark_is_begun: false  # for the role's next use

- name: Check the matrix and the hosts, and set up the load host
  when: __benchmark_runs_all
  ansible.builtin.include_tasks: "{{ benchmark_file }}"
  loop: [preflight.yml, load_host.yml]
  loop_control:
    loop_var: benchmark_file
  vars:
    __benchmark_is_in_main: true

- name: Hold the host
  when: not __benchmark_is_load_host or benchmark_purpose == 'provision'
  module_defaults:
    group/benchlab.mysql.lab:
      caller: "{{ __benchmark_caller }}"
  block:
    - name: Take the host
      ansible.builtin.import_role:
        name: benchlab.mysql.lab_host

    - name: Tune the host
      ansible.builtin.import_role:
        name: benchlab.mysql.host_tuning

    - name: Install or find the software
      ansible.builtin.include_role:
        name: benchlab.mysql.{{ benchmark_role }}
        tasks_from: "{{ __benchmark_software_tasks }}"
      loop: "{{ ['sysbench'] if __benchmark_is_load_host else ['mysql_build', 'allocator', 'sysbench'] }}"
      loop_control:
        loop_var: benchmark_role

    - name: Check the servers that are running already
      when: __benchmark_has_running_servers
      ansible.builtin.include_tasks: running_servers.yml
      vars:
        benchmark_servers_state: checked

    - name: Register the host in the study
      when: __benchmark_records
      ansible.builtin.import_tasks: register.yml

    - name: Load the data
      when: not __benchmark_is_load_host and (not __benchmark_records or benchmark_registered.rounds | length > 0)
      ansible.builtin.import_tasks: load.yml
      vars:
        benchmark_data_required: "{{ not __benchmark_measures }}"

    - name: Run the rounds
      when: __benchmark_records and benchmark_registered.rounds | length > 0
      ansible.builtin.include_tasks: measure.yml

    - name: Leave the first variant running
      when: benchmark_purpose == 'up'
      ansible.builtin.include_tasks: up.yml
  always:
    - name: Free the host, unless a server is left running
      when: benchmark_purpose != 'up' or benchmark_started is undefined or benchmark_started is failed
      ansible.builtin.import_role:
        name: benchlab.mysql.lab_host
        tasks_from: release
        rolespec_validate: false

- name: Close the study
  when: __benchmark_runs_all and __benchmark_measures
  ansible.builtin.include_tasks: close.yml
