---
- name: Remove the systemd unit
  become: true
  block:
    - name: Stop and disable the unit
      ansible.builtin.systemd_service:
        name: "{{ mysql_server_found.unit_file | basename }}"
        state: stopped
        enabled: false

    - name: Remove the unit's file
      ansible.builtin.file:
        path: "{{ mysql_server_found.unit_file }}"
        state: absent

    - name: Have systemd forget the unit
      ansible.builtin.systemd_service:
        daemon_reload: true
