---
- name: Reserve huge pages
  when: mysql_server_config.huge_pages > 0
  become: true
  benchlab.mysql.huge_pages:
    root: "{{ lab_host_survey.root }}"
    pages: "{{ mysql_server_config.huge_pages }}"
    group_id: "{{ lab_host_claim.group_id | default(0, true) }}"
