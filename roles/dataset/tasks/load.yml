---
- name: Load the data, count it and keep a snapshot
  benchlab.mysql.dataset:
    root: "{{ lab_host_survey.root }}"
    load: "{{ dataset_load.job }}"
    my_cnf: "{{ lookup('ansible.builtin.template', role_path ~ '/../../templates/my.cnf.j2') }}"
    required: "{{ dataset_required }}"
  vars:
    mysql_server_config: "{{ dataset_load }}"  # noqa: var-naming[no-role-prefix]
