---
# dell_bios_address: idrac.lab.example
# dell_bios_password: from the environment or Ansible Vault
dell_bios_username: root
dell_bios_validate_certs: true
dell_bios_ca_path: null

# null leaves a setting as it is.
dell_bios_profile: PerfOptimized
dell_bios_logical_processors: null
dell_bios_c_states: null
dell_bios_turbo: null
dell_bios_attributes: {}

dell_bios_reboot: false
dell_bios_force_reboot: false
dell_bios_allow_unreachable: false
dell_bios_timeout: 1800
dell_bios_poll: 10

# Where the role looks for a study's lock on the host.
benchlab_root: ""  # noqa: var-naming[no-role-prefix]
benchlab_share_host: false  # noqa: var-naming[no-role-prefix]
