---
- name: Write my.cnf
  ansible.builtin.template:
    src: "{{ role_path | dirname | dirname }}/templates/my.cnf.j2"
    dest: "{{ mysql_server_config.path }}"
    mode: "0644"

- name: Reserve huge pages
  ansible.builtin.import_tasks: huge_pages.yml
