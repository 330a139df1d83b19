---
- name: Install packages beside whatever the host already runs
  block:
    # false would undo the play's own `become`, by which we may be root.
    - name: Install packages with apt
      become: "{{ not packages_found.is_root or omit }}"
      ansible.builtin.apt:
        name: "{{ packages_found.missing_packages }}"
        update_cache: true
        install_recommends: false
        fail_on_autoremove: true
        lock_timeout: 300
        policy_rc_d: 101
      environment:
        NEEDRESTART_SUSPEND: "1"
        NEEDRESTART_MODE: l

  always:
    # sysbench pulls in mariadb-common, which takes /etc/mysql/my.cnf over from an installed MySQL.
    - name: See where the host's own my.cnf points now
      ansible.builtin.stat:
        path: /etc/alternatives/my.cnf
      register: packages_my_cnf
      when: packages_found.my_cnf is not none

    - name: Point the host's own my.cnf back
      become: "{{ not packages_found.is_root or omit }}"
      community.general.alternatives:
        name: my.cnf
        path: "{{ packages_found.my_cnf }}"
        state: selected
      when: packages_found.my_cnf is not none and packages_my_cnf.stat.lnk_target != packages_found.my_cnf
