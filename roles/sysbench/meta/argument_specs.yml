---
argument_specs:
  main:
    short_description: Install sysbench, and perf if the study profiles, and set sysbench_installed
    description:
      - Needs the lab_host role first.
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
  inspect:
    short_description: Set sysbench_installed without installing anything
    options: *options
