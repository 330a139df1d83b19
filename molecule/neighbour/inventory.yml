---
containers:
  hosts:
    debian-12: {container_suite: bookworm, ansible_port: 22012}
    debian-13: {container_suite: trixie, ansible_port: 22013}
