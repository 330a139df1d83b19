---
galaxy_info:
  author: benchlab
  description: Sets a Dell host's BIOS through its iDRAC, and reads it back.
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
dependencies: []
