# Which builds still need a better allocator than glibc's at high thread counts?
#
# This follows Alexey Stroganov, "Memory allocators: MySQL performance improvements in Percona
# Server 5.5.30-30.2", 2013.
#
# Unlike the original, it uses MySQL 8.0, MySQL 8.4 and Percona Server 8.4 in place of 5.5.30,
# 5.6.10 and 5.5.30-30.2. The post's text does not give the host, the data or the thread counts,
# so the sizes come from cores-and-allocators.yml.
name: builds-and-allocators
builds:
  mysql-8.0: {flavor: mysql, version: "8.0.40"}
  mysql-8.4: {flavor: mysql, version: "8.4.11"}
  percona-8.4: {flavor: percona, version: "8.4.11-11"}
axes:
  allocator: [glibc, jemalloc]
  buffer_pool: 32G
  workload: point-query
  threads: [1, 4, 16, 64, 128, 256, 512, 1024, 2048, 4096]
dataset: {tables: 16, rows: 5M, distribution: uniform}
warmup: 15s
duration: 1m
rounds: 5
baseline: {allocator: glibc}
