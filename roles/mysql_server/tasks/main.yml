---
- name: Plan the first variant
  benchlab_study:
    do: first_variant
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
  register: mysql_server_first

- name: Configure the server
  ansible.builtin.import_tasks: configure.yml
  vars:
    mysql_server_config: "{{ mysql_server_first }}"

- name: Start the server and prove it
  benchlab_runner:
    do: serve
    root: "{{ lab_host_survey.root }}"
    given: "{{ mysql_server_first.job }}"
  register: mysql_server_started

- name: Say how to connect
  ansible.builtin.debug:
    msg: "{{ mysql_server_first.advice }}"
