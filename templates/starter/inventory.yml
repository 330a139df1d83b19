---
all:
  hosts:
    localhost:
      ansible_connection: local

# For a server of its own, use this in place of the lines above. Hosts in the groups
# `hetzner` and `dell` are tuned for benchmarking until `benchlab teardown`.
#
# hetzner:
#   hosts:
#     db1.example:
#       ansible_user: root
#       benchlab_root: /home/benchlab
