---
argument_specs:
  main:
    short_description: Install server builds side by side, or remove them
    description:
      - Adds each entry to the facts C(mysql_build_definitions) and C(mysql_build_installed), by name.
    options: &options
      mysql_build_builds:
        type: dict
        default: {}
        description: The server builds by name. Each is an entry as under C(builds) in a matrix.
      mysql_build_state:
        type: str
        default: present
        choices: [present, absent]
        description: >-
          C(absent) removes only the lab's own copy, never a distribution's package or a C(path).
          The entry point C(inspect) ignores this.
      mysql_build_profiled:
        type: bool
        default: false
        description: Whether to warn of a stripped mysqld, whose functions perf cannot name.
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
  inspect:
    short_description: Set the same facts without installing, and fail if anything is missing
    options: *options
