---
galaxy_info:
  author: benchlab
  description: Installs or removes one kind of software for the mysql_build, allocator and sysbench roles.
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
dependencies: []
