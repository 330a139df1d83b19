---
# The only file that names community.mysql, which is being renamed ansible.mysql.
- name: Create the schemas
  community.mysql.mysql_db:
    name: "{{ dataset_load.schemas }}"
    login_user: root
    login_unix_socket: "{{ dataset_server.socket }}"
    # The SSH user's ~/.my.cnf belongs to another server.
    config_file: ""

- name: Create the benchmark account
  community.mysql.mysql_user:
    name: "{{ dataset_load.account }}"
    # The server has only its private socket and, on request, loopback to listen on.
    host: "%"
    priv: "{{ dataset_load.privileges }}"
    column_case_sensitive: true
    login_user: root
    login_unix_socket: "{{ dataset_server.socket }}"
    config_file: ""
