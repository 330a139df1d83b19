---
argument_specs:
  main:
    short_description: Install server builds side by side, or remove them
    description:
      - Adds each entry to the facts C(mysql_build_definitions) and C(mysql_build_installed), by name.
      - The role benchlab.mysql.software documents the variables for mirrors and keys, which apply here too.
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
  inspect:
    short_description: Set the same facts without installing, and fail if anything is missing
    options: *options
