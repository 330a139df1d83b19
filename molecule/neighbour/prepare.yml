---
- name: Give each host a MariaDB of its own
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: Install it
      ansible.builtin.apt:
        name: mariadb-server
        install_recommends: false
        update_cache: true
        policy_rc_d: 101

    - name: Keep it off the network, which the containers share
      ansible.builtin.copy:
        dest: /etc/mysql/conf.d/private.cnf
        content: "[mysqld]\nskip-networking\n"
        mode: "0644"

    - name: Start it
      ansible.builtin.sysvinit:
        name: mariadb
        state: started

    - name: Describe it
      ansible.builtin.import_tasks: tasks/describe.yml

    - name: Keep the description
      ansible.builtin.copy:
        dest: /root/neighbour.json
        content: "{{ neighbour | to_json }}"
        mode: "0600"
