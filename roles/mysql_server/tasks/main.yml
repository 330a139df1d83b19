---
- name: Plan the first variant
  benchlab.mysql.benchlab_study:
    do: first_variant
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    check_mode: "{{ ansible_check_mode }}"
  register: mysql_server_first

- name: Configure the server
  when: mysql_server_first.job is not none
  ansible.builtin.import_tasks: configure.yml
  vars:
    mysql_server_config: "{{ mysql_server_first }}"

- name: Start the server and prove it
  when: mysql_server_first.job is not none
  benchlab.mysql.benchlab_runner:
    do: serve
    root: "{{ lab_host_survey.root }}"
    given: "{{ mysql_server_first.job }}"
  register: mysql_server_started

- name: Say how to connect
  when: not ansible_check_mode
  block:
    - name: Look for a client
      benchlab.mysql.benchlab_host:
        do: find_client
        root: "{{ lab_host_survey.root }}"
        given:
          basedir: "{{ mysql_server_first.basedir }}"
      register: mysql_server_client

    - name: Work out the commands that connect
      benchlab.mysql.benchlab_study:
        do: how_to_connect
        study: "{{ lab_host_study }}"
        host: "{{ lab_host_description }}"
        client: "{{ mysql_server_client.client }}"
      register: mysql_server_connect

    - name: Show the commands that connect
      ansible.builtin.debug:
        msg: "{{ mysql_server_connect.advice }}"
