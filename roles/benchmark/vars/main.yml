---
# The provisioned host, as benchlab.plan.host describes it.
lab_host_description:  # noqa: var-naming[no-role-prefix]
  name: "{{ inventory_hostname }}"
  root: "{{ lab_host_survey.root }}"
  port: "{{ benchlab_port | int }}"
  facts: "{{ lab_host_survey.facts }}"
  builds: "{{ mysql_build_installed | dict2items | selectattr('key', 'in', lab_host_study.builds) | items2dict }}"
  allocators: "{{ allocator_installed | dict2items | selectattr('key', 'in', lab_host_study.allocators) | items2dict }}"
  sysbench: "{{ sysbench_installed }}"
  load_host: "{{ benchmark_load_host.description if lab_host_study.load_host and benchmark_load_host is defined else none }}"

# The text of my.cnf, for the task's mysql_server_config.
__benchmark_my_cnf: "{{ lookup('ansible.builtin.template', role_path ~ '/../../templates/my.cnf.j2') }}"
