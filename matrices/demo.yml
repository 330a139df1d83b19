---
# This first study fits on a laptop. It runs a real MySQL server with each of three allocators.
name: demo
builds:
  mysql-8.4: {flavor: mysql, version: "8.4.2", source: conda}
axes:
  allocator: [glibc, jemalloc, tcmalloc]
  buffer_pool: 256M
  workload: read-only
  threads: [2, 16]
dataset: {tables: 2, rows: 100_000}
warmup: 2s
duration: 8s
rounds: 3
