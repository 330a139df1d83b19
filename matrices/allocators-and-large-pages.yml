# Do jemalloc, tcmalloc or large pages help on one small table?
#
# This follows a Japanese blog's attempt to repeat Percona's 2013 result, with MySQL 5.6.14 on two
# Xeon E5-2620. The author found no gain, and could not rule out that the allocator never loaded.
#
# Unlike the original, it uses MySQL 8.4 in place of 5.6.14, sysbench 1.0 in place of 0.4.12, the
# host's own allocators, and five rounds in place of one. It turns purging off with dirty_decay_ms,
# which replaces lg_dirty_mult in jemalloc 5. The size of the redo log is our choice.
name: allocators-and-large-pages
builds:
  mysql-8.4:
    flavor: mysql
    version: "8.4.11"
    mysqld: {innodb_redo_log_capacity: 8G}
allocators:
  jemalloc-nodirty: {library: jemalloc, env: {MALLOC_CONF: "dirty_decay_ms:-1"}}
axes:
  allocator: [glibc, jemalloc, jemalloc-nodirty, tcmalloc]
  large_pages: [false, true]
  buffer_pool: 56G
  buffer_pool_instances: 32
  workload: [read-only, read-write]
  threads: [16, 32, 64, 128, 256, 512, 1024]
exclude:
  - {large_pages: true, allocator: [glibc, jemalloc, jemalloc-nodirty]}
mysqld: {max_connections: 2048}
# `special` was sysbench 0.4's default: most draws hit 1% of the rows.
dataset: {tables: 1, rows: 1M, distribution: special}
# The original ran each test twice and kept the second run, so the warm-up is a full run.
warmup: {events: 200000}
events: 200000
rounds: 5
baseline: {allocator: glibc, large_pages: false}
