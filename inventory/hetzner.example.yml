---
# Copy this file, put in your own address, and pass it with -i.
hetzner:
  hosts:
    ax102.lab.example:
      ansible_user: root
      # On large disks Hetzner's installer limits / and gives the remaining space to /home. Check with `df -h`.
      benchlab_root: /home/benchlab
      # A new server resyncs its RAID for an hour or more. The lab waits up to this many seconds for it.
      host_tuning_resync_wait: 7200
