---
- name: Ask the server who it is
  ansible.builtin.command:
    argv:
      - mariadb
      - --batch
      - --execute=SHOW GLOBAL VARIABLES; SHOW DATABASES; SELECT user, host FROM mysql.user
  register: answers
  changed_when: false

- name: Read its process id
  ansible.builtin.slurp:
    src: /run/mysqld/mysqld.pid
  register: pid

- name: Checksum its settings and its binary
  ansible.builtin.find:
    paths: [/etc/mysql, /usr/sbin]
    patterns: ["*.cnf", mariadbd]
    recurse: true
    follow: true
    get_checksum: true
  register: files

- name: Put these together
  ansible.builtin.set_fact:
    neighbour:
      answers: "{{ answers.stdout }}"
      pid: "{{ pid.content }}"
      files: "{{ files.files | items2dict(key_name='path', value_name='checksum') }}"
