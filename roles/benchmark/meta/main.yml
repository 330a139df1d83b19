---
galaxy_info:
  author: benchlab
  description: Measure the variants of a matrix, and fetch the results
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
dependencies: []
