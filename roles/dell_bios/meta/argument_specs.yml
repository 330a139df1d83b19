---
argument_specs:
  main:
    short_description: Set a Dell's BIOS through its iDRAC, and read it back
    description:
      - Talks to the iDRAC from the control node. A setting of null is left alone.
      - Logs in to the host only before a change, to see that no study is using it.
    options:
      dell_bios_address:
        type: str
        required: true
        description: The iDRAC's name or address, with an optional port.
      dell_bios_username:
        type: str
        default: root
        description: The iDRAC account.
      dell_bios_password:
        type: str
        required: true
        no_log: true
        description: Its password.
      dell_bios_validate_certs:
        type: bool
        default: true
        description: Whether to check the iDRAC's certificate.
      dell_bios_ca_path:
        type: path
        description: A PEM file to check the certificate against.
      dell_bios_profile:
        type: raw # a typed option with a default refuses null
        default: PerfOptimized
        description: SysProfile, such as PerfOptimized or Custom.
      dell_bios_logical_processors:
        type: raw
        description: LogicalProc, true or false.
      dell_bios_c_states:
        type: raw
        description: ProcCStates, true or false. Needs the profile Custom.
      dell_bios_turbo:
        type: raw
        description: ProcTurboMode, true or false. May need the profile Custom.
      dell_bios_attributes:
        type: raw
        default: {}
        description: A mapping of further attributes, by Dell's names.
      dell_bios_reboot:
        type: bool
        default: false
        description: Consent to reboot the host, or to power it on.
      dell_bios_force_reboot:
        type: bool
        default: false
        description: Consent to cut the power as well, if the host cannot be shut down gracefully.
      dell_bios_allow_unreachable:
        type: bool
        default: false
        description: Go on if a host that is powered on cannot be asked whether a study is using it.
      dell_bios_timeout:
        type: float
        default: 1800
        description: The longest wait for a shutdown, and for the BIOS job, in seconds.
      dell_bios_poll:
        type: float
        default: 10
        description: Seconds between two requests to the iDRAC while waiting.
      benchlab_root:
        type: str
        default: ""
        description: The lab's folder on the host, where a study keeps its lock. Empty means the default folder.
      benchlab_share_host:
        type: bool
        default: false
        description: Whether to ignore studies that run under another benchlab_root.
