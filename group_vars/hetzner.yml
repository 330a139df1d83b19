---
# These hosts are given over to benchmarks. roles/host_tuning/defaults/main.yml has the values.
host_tuning_enabled: true
