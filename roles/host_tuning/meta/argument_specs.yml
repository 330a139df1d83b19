---
argument_specs:
  main:
    short_description: Save the kernel's settings, tune them and read them back
    description: Sets host_tuning_result, with changed, knobs and warnings. A knob set to null is left alone.
    options:
      host_tuning_state:
        type: str
        choices: [tuned, restored]
        default: tuned
        description: restored puts back the settings that were found before the first tuning.
      benchlab_root: &root
        type: str
        default: ""
        description: Where the lab keeps the saved settings. See the role lab_host.
      host_tuning_enabled:
        type: bool
        description: Whether to tune at all. On for the groups dell and hetzner.
      host_tuning_governor:
        type: raw
        default: performance
        description: The CPU frequency governor.
      host_tuning_turbo:
        type: raw
        default: false
        description: Turbo or boost, true or false.
      host_tuning_smt:
        type: raw
        description: Simultaneous multithreading, true or false.
      host_tuning_thp:
        type: raw
        default: madvise
        description: Transparent huge pages, one of always, madvise and never.
      host_tuning_swappiness:
        type: raw
        default: 1
        description: vm.swappiness, 0 to 200.
      host_tuning_numa_balancing:
        type: raw
        default: false
        description: Automatic NUMA balancing, true or false.
      host_tuning_survive_logout:
        type: bool
        default: true
        description: Where logind kills a user's processes at logout, whether to except the SSH user. Tuning need not be on.
      host_tuning_system_root: &system_root
        type: path
        default: /
        description: The folder that holds proc and sys. Tests point it at a fake tree.
  quiet:
    short_description: Wait for a RAID resync, and warn of other load
    description: Sets host_tuning_quiet, with warnings.
    options:
      host_tuning_resync_wait:
        type: int
        default: 7200
        description: The longest wait for a resync, in seconds. 0 only warns.
      host_tuning_system_root: *system_root
  restore:
    short_description: Put back the settings that were found before tuning
    options:
      benchlab_root: *root
