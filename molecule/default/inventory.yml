---
containers:
  hosts:
    bare-debian-12: {container_suite: bookworm, ansible_port: 22010}
