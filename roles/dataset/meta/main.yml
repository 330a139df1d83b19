---
galaxy_info:
  author: benchlab
  description: Load sysbench's tables once, and keep a snapshot of them
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
allow_duplicates: true
dependencies: []
