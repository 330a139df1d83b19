---
galaxy_info:
  author: benchlab
  description: Installs missing distribution packages without disturbing the host's services.
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
dependencies: []
