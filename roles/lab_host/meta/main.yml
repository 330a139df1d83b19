---
galaxy_info:
  author: benchlab
  description: Prepares a host for the lab and locks it, or removes the lab.
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
dependencies: []
