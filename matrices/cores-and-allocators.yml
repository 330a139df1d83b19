# Does the allocator matter more as the server gets more CPUs?
#
# This follows "MySQL performance: Impact of memory allocators (Part 2)", MySQL Performance Blog
# (Percona), 2013, which ran on a Dell R720 with 32 logical CPUs.
#
# Unlike the original, it uses Percona Server 8.4 in place of 5.5.30, the host's own allocators,
# and four later jemalloc releases in place of 3.0 to 3.3. The size of the buffer pool, the timing
# and the number of rounds are our choices.
name: cores-and-allocators
builds:
  percona-8.4: {flavor: percona, version: "8.4.11-11"}
allocators:
  jemalloc-4.4: {library: jemalloc, source: conda, version: "4.4.0"}
  jemalloc-4.5: {library: jemalloc, source: conda, version: "4.5.0"}
  jemalloc-5.2: {library: jemalloc, source: conda, version: "5.2.1"}
  jemalloc-5.3: {library: jemalloc, source: conda, version: "5.3.0"}
axes:
  allocator: [glibc, jemalloc, tcmalloc, jemalloc-4.4, jemalloc-4.5, jemalloc-5.2, jemalloc-5.3]
  cpus: [4, 8, 16, 32]
  buffer_pool: 32G
  workload: [read-only, point-query]
  threads: [1, 4, 16, 64, 128, 256, 512, 1024, 2048, 4096]
exclude:
  # Measure the four jemalloc releases only on 32 CPUs, with point queries, at 1024 and 2048 threads.
  - allocator: [jemalloc-4.4, jemalloc-4.5, jemalloc-5.2, jemalloc-5.3]
    cpus: [4, 8, 16]
  - allocator: [jemalloc-4.4, jemalloc-4.5, jemalloc-5.2, jemalloc-5.3]
    workload: read-only
  - allocator: [jemalloc-4.4, jemalloc-4.5, jemalloc-5.2, jemalloc-5.3]
    threads: [1, 4, 16, 64, 128, 256, 512, 4096]
dataset: {tables: 16, rows: 5M, distribution: uniform}
warmup: 15s
duration: 1m
rounds: 3
baseline: {allocator: glibc}
