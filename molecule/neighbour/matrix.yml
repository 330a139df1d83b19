---
builds:
  mysql: {flavor: mysql, version: "8.4.2", source: conda}
  mariadb: {flavor: mariadb, source: distro}
configs:
  mysql: {build: mysql, allocator: jemalloc}
  mariadb: {build: mariadb, allocator: tcmalloc, thread_pool_size: 2}
  myrocks: {build: mariadb, allocator: mimalloc, engine: rocksdb}
axes:
  workload: read-write
  threads: 2
dataset: {tables: 2, rows: 2000}
warmup: 1s
duration: 1s
rounds: 1
