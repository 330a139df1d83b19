---
# The provisioned host, as plan/jobs/host.py describes it.
benchmark_host:
  name: "{{ inventory_hostname }}"
  root: "{{ lab_host_survey.root }}"
  port: "{{ benchlab_port | int }}"
  facts: "{{ lab_host_survey.facts }}"
  builds: "{{ mysql_build_installed | dict2items | selectattr('key', 'in', benchmark_study.builds) | items2dict }}"
  allocators: "{{ allocator_installed | dict2items | selectattr('key', 'in', benchmark_study.allocators) | items2dict }}"
  sysbench: "{{ sysbench_installed }}"
  load_host: "{{ benchmark_load_host.description if benchmark_study.load_host and benchmark_load_host is defined else none }}"

# The text of my.cnf, for the task's mysql_server_config.
__benchmark_my_cnf: "{{ lookup('ansible.builtin.template', role_path ~ '/../../templates/my.cnf.j2') }}"

__benchmark_is_load_host: "{{ inventory_hostname == benchmark_study.load_host }}"
__benchmark_measures: "{{ benchmark_purpose == 'run' }}"
__benchmark_records: "{{ __benchmark_measures and not ansible_check_mode }}"
__benchmark_software_tasks: "{{ 'main' if benchmark_install | bool else 'inspect' }}"
__benchmark_has_running_servers: "{{ benchmark_study.passwords_from | default([]) | length > 0 and not ansible_check_mode }}"
__benchmark_passwords: "{{ lookup('benchlab.mysql.server_passwords', benchmark_study.passwords_from) }}"
__benchmark_uploads: "{{ benchmark_missing.dumps + benchmark_missing.statement_files }}"

# By this a host tells the run that holds it from a run of a copied results folder.
__benchmark_caller: "{{ benchmark_study.lock.description if __benchmark_measures else '' }}"
