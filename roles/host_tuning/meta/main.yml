---
galaxy_info:
  author: benchlab
  description: Tunes the kernel for repeatable benchmarks, or restores it.
  license: ""
  min_ansible_version: "2.19"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9"]}
dependencies: []
