---
benchlab_root: ""  # noqa: var-naming[no-role-prefix]

# restored puts back what was found before the first tuning.
host_tuning_state: tuned

# Hosts in these groups are given over to benchmarks.
host_tuning_enabled: "{{ 'dell' in group_names or 'hetzner' in group_names }}"

# null leaves a knob as it is.
host_tuning_governor: performance
host_tuning_turbo: false
host_tuning_smt: null
host_tuning_thp: madvise
host_tuning_swappiness: 1
host_tuning_numa_balancing: false

host_tuning_survive_logout: true
host_tuning_resync_wait: 7200
host_tuning_system_root: /
