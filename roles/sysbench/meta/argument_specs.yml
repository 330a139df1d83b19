---
argument_specs:
  main:
    short_description: Install sysbench, or remove a copy that was compiled
    description:
      - Sets the fact C(sysbench_installed), which holds its path and version.
    options: &options
      sysbench_source:
        type: str
        default: distro
        choices: [distro, git]
        description: The distribution's package, or a build from source.
      sysbench_repo:
        type: str
        default: https://github.com/akopytov/sysbench.git
        description: The repository to build from, as the control node reaches it.
      sysbench_ref:
        type: str
        default: "1.0.20"
        description: The tag, branch or commit to build.
      sysbench_perf:
        type: bool
        default: false
        description: Whether to install perf too.
      sysbench_state:
        type: str
        default: present
        choices: [present, absent]
        description: >-
          C(absent) removes only the lab's own copy, never a distribution's package.
          The entry point C(inspect) ignores this.
      benchlab_root:
        type: str
        default: ""
        description: >-
          Where the lab keeps everything on the host. Empty means /var/lib/benchlab for root,
          and ~/.local/share/benchlab for anyone else.
  inspect:
    short_description: Set the same fact without installing, and fail if sysbench is missing
    options: *options
