---
galaxy_info:
  author: benchlab
  description: Run a mysqld with a given build, allocator and my.cnf, and read it back
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
allow_duplicates: true
dependencies: []
