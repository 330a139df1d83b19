---
- name: Remove the servers and the software
  hosts: all
  become: true
  gather_facts: false
  roles:
    - role: benchlab.mysql.mysql_server
      mysql_server_name: one
      mysql_server_state: absent
    - role: benchlab.mysql.mysql_server
      mysql_server_name: two
      mysql_server_state: absent
    - role: benchlab.mysql.mysql_build
      mysql_build_state: absent
    - role: benchlab.mysql.allocator
      allocator_state: absent
  post_tasks:
    - name: Check that no instance and no build is left
      ansible.builtin.find:
        paths:
          - /var/lib/benchlab/instances
          - /var/lib/benchlab/builds
        file_type: any
      register: left
      failed_when: left.matched > 0

    - name: Check that no mysqld is left
      ansible.builtin.find:
        paths: /proc
        patterns: comm
        recurse: true
        depth: 2
        contains: mysqld
      register: running
      failed_when: running.matched > 0

- name: Remove the lab
  hosts: all
  become: true
  gather_facts: false
  roles:
    - role: benchlab.mysql.lab_host
      lab_host_state: absent
  post_tasks:
    - name: Check that the root is gone
      ansible.builtin.stat:
        path: /var/lib/benchlab
      register: root
      failed_when: root.stat.exists
