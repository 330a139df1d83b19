---
galaxy_info:
  author: The benchlab developers
  description: Run a mysqld with a given build, allocator and my.cnf, and read it back
  license: ""
  min_ansible_version: "2.19"
allow_duplicates: true
dependencies: []
