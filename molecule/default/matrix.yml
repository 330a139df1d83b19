---
builds:
  mysql: {flavor: mysql, version: "8.4.2", source: conda}
axes:
  allocator: [glibc, jemalloc]
  workload: read-write
  threads: 2
dataset: {tables: 2, rows: 2000}
warmup: 1s
duration: 1s
rounds: 1
