---
# By name, entries as under `builds` in a matrix.
mysql_build_builds: {}
mysql_build_state: present
# Warn of a mysqld whose functions perf cannot name.
mysql_build_profiled: false

# Empty means /var/lib/benchlab for root, and ~/.local/share/benchlab for anyone else.
benchlab_root: ""  # noqa: var-naming[no-role-prefix]

# Where downloads come from, and how they are checked.
benchlab_mirror: ""  # noqa: var-naming[no-role-prefix]
benchlab_conda_channel: conda-forge  # noqa: var-naming[no-role-prefix]
benchlab_boost_sums: {}  # noqa: var-naming[no-role-prefix]
# benchlab_oracle_keys: Oracle's three release keys, as the software role lists them
