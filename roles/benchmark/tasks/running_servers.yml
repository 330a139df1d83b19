---
- name: Find what the study needs of its running servers
  benchlab.mysql.study_host:
    state: needs
    study: "{{ benchmark_study }}"
    host: "{{ benchmark_host }}"
    check_options: "{{ benchmark_stop_if_doomed | bool }}"
  register: benchmark_needed

- name: "{{ 'Check the running servers' if benchmark_servers_state == 'checked' else 'Load the running servers' }}"
  benchlab.mysql.running_servers:
    root: "{{ lab_host_survey.root }}"
    state: "{{ benchmark_servers_state }}"
    needs: "{{ benchmark_needed.needs }}"
    passwords: "{{ __benchmark_passwords }}"
  register: benchmark_surveyed

- name: Check that each is still the server that was measured
  when: benchmark_servers_state == 'checked'
  benchlab.mysql.study_host:
    state: surveyed
    study: "{{ benchmark_study }}"
    host: "{{ inventory_hostname }}"
    variables: "{{ benchmark_surveyed.variables }}"
