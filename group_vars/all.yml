---
# Variables for every host of this checkout's playbooks. Your inventory outranks them, and they outrank
# the defaults, which are in roles/*/defaults/main.yml.
#
# benchlab_root: /data/benchlab
