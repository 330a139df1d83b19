---
- name: Take and tune the host
  ansible.builtin.import_tasks: take.yml

- name: Find the route to the load host
  ansible.builtin.import_role:
    name: benchlab.mysql.benchmark
    tasks_from: route
