---
containers:
  hosts:
    roles-debian-12: {container_suite: bookworm, ansible_port: 22019}
  vars:
    mysql_build_builds:
      m84: {flavor: mysql, version: "8.4.2", source: conda}
    allocator_libraries:
      jemalloc: {library: jemalloc}
    mysql_server_build: m84
