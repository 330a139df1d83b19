---
# Earlier releases used the role in this way, after the preflight of a study.
- name: Start the first variant of the study
  when: mysql_server_state == 'started' and not mysql_server_build and lab_host_study is defined
  ansible.builtin.include_role:
    name: benchlab.mysql.benchmark
    tasks_from: up

- name: Manage the instance
  when: mysql_server_state != 'started' or mysql_server_build is truthy or lab_host_study is undefined
  ansible.builtin.include_tasks: instance.yml
