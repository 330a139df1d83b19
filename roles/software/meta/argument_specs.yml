---
argument_specs:
  main:
    short_description: Install or remove one kind of software, for the mysql_build, allocator and sysbench roles
    description:
      - Registers C(software_found), whose C(installed) describes each artifact by name.
    options:
      software_kind:
        type: str
        required: true
        choices: [build, allocator, sysbench]
        description: What to install.
      software_install:
        type: bool
        default: true
        description: If false, nothing is installed, and anything missing is a failure.
      software_state:
        type: str
        default: present
        choices: [present, absent]
        description: C(absent) removes only the lab's own copies.
      software_entries:
        type: raw
        description: What to install. The default is C(mysql_build_builds), C(allocator_libraries) or C(software_sysbench).
      software_profiled:
        type: bool
        description: Whether the server will be profiled. The default is C(sysbench_perf) or C(mysql_build_profiled).
      software_sysbench:
        type: dict
        default: {}
        description: The source, repo and ref of sysbench.
      benchlab_root:
        type: str
        default: ""
        description: >-
          Where the lab keeps everything on the host. Empty means /var/lib/benchlab for root,
          and ~/.local/share/benchlab for anyone else.
      benchlab_mirror:
        type: str
        default: ""
        description: An http, https or file address that replaces the scheme and host of vendors' addresses.
      benchlab_conda_channel:
        type: str
        default: conda-forge
        description: The name or address of the conda channel.
      benchlab_boost_sums:
        type: dict
        default: {}
        description: By version, the SHA-256 of the .tar.bz2 of a Boost release that the lab does not know.
      benchlab_oracle_keys:
        type: dict
        description: The fingerprint of each key that may sign Oracle's tarballs, by the name of its file.
