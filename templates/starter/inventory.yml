---
all:
  hosts:
    localhost:
      ansible_connection: local

# To measure on a dedicated server, replace the lines above with those below. The lab tunes hosts
# in the groups `hetzner` and `dell` for benchmarking, and `benchlab teardown` undoes that.
#
# hetzner:
#   hosts:
#     db1.example:
#       ansible_user: root
#       benchlab_root: /home/benchlab
