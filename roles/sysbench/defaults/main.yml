---
sysbench_source: distro
sysbench_repo: https://github.com/akopytov/sysbench.git
sysbench_ref: "1.0.20"
