---
sysbench_source: distro
sysbench_repo: https://github.com/akopytov/sysbench.git
sysbench_ref: "1.0.20"
sysbench_state: present
# Install perf too.
sysbench_perf: false

# Empty means /var/lib/benchlab for root, and ~/.local/share/benchlab for anyone else.
benchlab_root: ""  # noqa: var-naming[no-role-prefix]
