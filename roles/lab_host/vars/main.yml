---
# The provisioned host, as benchlab.plan.host describes it.
lab_host_description:
  name: "{{ inventory_hostname }}"
  root: "{{ lab_host_survey.root }}"
  port: "{{ benchlab_port }}"
  facts: "{{ lab_host_survey.facts }}"
  builds: "{{ mysql_build_installed | dict2items | selectattr('key', 'in', lab_host_study.builds) | items2dict }}"
  allocators: "{{ allocator_installed | dict2items | selectattr('key', 'in', lab_host_study.allocators) | items2dict }}"
  sysbench: "{{ sysbench_installed }}"
