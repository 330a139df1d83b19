---
requires_ansible: ">=2.19.0"

action_groups:
  # The modules that take `root` and `caller`.
  lab:
    - benchmark_start
    - dataset
    - host_lock
    - huge_pages
    - kernel_tuning
    - lab_facts
    - lab_root
    - load_agent
    - load_route_info
    - logind_exception
    - mysqld_instance
    - mysqld_instance_info
    - pending_results
    - probe_info
    - running_servers
    - software
    - software_info
    - wait_for_quiet
