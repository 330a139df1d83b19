---
- name: Take the host
  ansible.builtin.import_role:
    name: benchlab.mysql.lab_host

- name: Tune the host
  ansible.builtin.import_role:
    name: benchlab.mysql.host_tuning

- name: Look at the tuned host  # noqa: no-handler - the next roles need the new CPU topology
  when: host_tuning_result.changed | bool
  ansible.builtin.include_role:
    name: benchlab.mysql.lab_host
    tasks_from: survey
