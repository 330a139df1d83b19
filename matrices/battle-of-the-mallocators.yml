# What does each allocator cost in memory and throughput, with InnoDB and with MyRocks?
#
# This follows Mark Callaghan, "Battle of the Mallocators", 2025, which ran on a Hetzner AX162-S
# with 48 cores, SMT off, 128G of memory and two NVMe drives in RAID 1.
#
# Unlike the original, it uses Oracle's binary of MySQL 8.0.40 and does not compile it. The cache
# sizes are Callaghan's, the size of the redo log is our choice, and the other options are the
# lab's defaults. Each test runs once.
name: battle-of-the-mallocators
builds:
  mysql-8.0:
    flavor: mysql
    version: "8.0.40"
    mysqld: {innodb_redo_log_capacity: 32G}
  fb:
    flavor: facebook
    source: git
    repo: "https://github.com/facebook/mysql-5.6.git"
    ref: "ba9709c9"
configs:
  innodb: {build: mysql-8.0, buffer_pool: 80G}
  myrocks: {build: fb, engine: rocksdb, buffer_pool: 10G}
  # In the original, this config ran out of memory with glibc. The lab records that as `oom`.
  myrocks-large-cache: {build: fb, engine: rocksdb, buffer_pool: 50G}
axes:
  allocator: [glibc, jemalloc, tcmalloc]
  workload: microbenchmarks
  threads: 256
dataset: {tables: 16, rows: 50M, distribution: uniform}
client: {prepared_statements: false}
warmup: 5s
duration: 1200s
# A round, which measures everything once, takes four days. One round shows the memory use.
# Verdicts on throughput need more rounds, and `--set rounds=3` adds them to the same results.
rounds: 1
baseline: {allocator: glibc}
