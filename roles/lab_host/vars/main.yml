---
# The provisioned host, as benchlab.plan.host describes it.
lab_host_description:
  name: "{{ inventory_hostname }}"
  root: "{{ lab_host_survey.root }}"
  port: "{{ benchlab_port }}"
  facts: "{{ lab_host_survey.facts }}"
  builds: "{{ mysql_build_installed }}"
  allocators: "{{ allocator_installed }}"
  sysbench: "{{ sysbench_installed }}"
