# Under high load, does a thread pool beat confining the server to fewer CPUs?
#
# This follows Dimitri Kravtchuk, "MySQL Performance: High Load & New Thread Pool in 5.5", 2011,
# which ran on 32 cores.
#
# Unlike the original, it uses Percona Server 8.4 and its thread pool in place of MySQL 5.5 and
# Oracle's thread pool, and its workloads only resemble dbSTRESS. The sizes of the data, the buffer
# pool and the redo log, the timing and the number of rounds are our choices.
name: thread-pool
builds:
  percona-8.4:
    flavor: percona
    version: "8.4.11-11"
    mysqld: {innodb_redo_log_capacity: 8G}
configs:
  8-cpus: {cpus: 8}
  16-cpus: {cpus: 16}
  32-cpus: {cpus: 32}
  32-cpus-pool: {cpus: 32, thread_pool_size: 16}
axes:
  buffer_pool: 16G
  workload: [dbstress-like-read-only, dbstress-like-read-update, dbstress-like-read-write]
  threads: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]
# The data is a million objects, with 20 history rows each.
dataset: {rows: 1M}
mutex_waits: true
warmup: 15s
duration: 1m
rounds: 3
baseline: {config: 32-cpus}
