# Did the upgrade make the server slower?
#
# Put in your two versions and your own server options. Run `benchlab run`, then `benchlab compare`.
# To look for large regressions in particular kinds of query, add `--set axes.workload=microbenchmarks`.
name: upgrade
builds:
  # The first build is the baseline.
  # Before MySQL 8.0.30, and on MariaDB, set the size of the redo log with innodb_log_file_size.
  old:
    flavor: mysql
    version: "8.0.40"
    mysqld: {innodb_redo_log_capacity: 8G}
  new:
    flavor: mysql
    version: "8.4.11"
    mysqld: {innodb_redo_log_capacity: 8G}
axes:
  buffer_pool: 16G
  workload: [point-query, read-only, read-write, write-only]
  threads: [1, 16, 128]
# Add `loaded_by: old` to measure the new build on the old build's files, upgraded in place.
dataset: {tables: 8, rows: 5M, distribution: uniform}
warmup: 30s
duration: 1m
rounds: {min: 4, max: 12, precision: 2%}
