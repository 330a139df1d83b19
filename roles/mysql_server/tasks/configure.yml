---
- name: Write my.cnf
  ansible.builtin.template:
    src: "{{ role_path | dirname | dirname }}/templates/my.cnf.j2"
    dest: "{{ mysql_server_config.path }}"
    mode: "0644"

- name: Reserve huge pages
  when: mysql_server_config.huge_pages > 0
  become: true
  benchlab_host:
    do: reserve_huge_pages
    root: "{{ lab_host_survey.root }}"
    given:
      pages: "{{ mysql_server_config.huge_pages }}"
      group_id: "{{ lab_host_claim.group_id | default(0) }}"
