---
# By name, entries as under `allocators` in a matrix.
allocator_libraries: {}
allocator_state: present

# Empty means /var/lib/benchlab for root, and ~/.local/share/benchlab for anyone else.
benchlab_root: ""  # noqa: var-naming[no-role-prefix]

# Where downloads come from, and how they are checked.
benchlab_mirror: ""  # noqa: var-naming[no-role-prefix]
benchlab_conda_channel: conda-forge  # noqa: var-naming[no-role-prefix]
