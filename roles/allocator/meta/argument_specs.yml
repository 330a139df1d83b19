---
argument_specs:
  main:
    short_description: Install allocators side by side, or remove them
    description:
      - Adds each entry to the facts C(allocator_definitions) and C(allocator_installed), by name.
    options: &options
      allocator_libraries:
        type: dict
        default: {}
        description: The allocators by name. Each is an entry as under C(allocators) in a matrix.
      allocator_state:
        type: str
        default: present
        choices: [present, absent]
        description: >-
          C(absent) removes only the lab's own copy, never a distribution's package or a C(path).
          The entry point C(inspect) ignores this.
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
  inspect:
    short_description: Set the same facts without installing, and fail if anything is missing
    options: *options
