---
galaxy_info:
  author: benchlab
  description: Installs MySQL, Percona Server, MariaDB and FB MySQL builds side by side.
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
dependencies: []
