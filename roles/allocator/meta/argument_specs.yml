---
argument_specs:
  main:
    short_description: Install allocators side by side, or remove them
    description:
      - Adds each entry to the facts C(allocator_definitions) and C(allocator_installed), by name.
      - The role benchlab.mysql.software documents the variables for mirrors and keys, which apply here too.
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
  inspect:
    short_description: Set the same facts without installing, and fail if anything is missing
    options: *options
