---
# By name, entries as under `allocators` in a matrix.
allocator_libraries: {}
allocator_state: present

# Empty means /var/lib/benchlab for root, and ~/.local/share/benchlab for anyone else.
benchlab_root: ""  # noqa: var-naming[no-role-prefix]
