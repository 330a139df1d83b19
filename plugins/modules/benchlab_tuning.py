#!/usr/bin/python
"""Tunes a host, restores it, and waits for it to be quiet."""

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.benchlab_host.machine import quiet, tuning
from ansible.module_utils.benchlab_host.module import serve

if __name__ == "__main__":
    serve(
        AnsibleModule,
        {"apply": tuning.apply, "restore": tuning.restore, "look": quiet.look, "wait": quiet.wait},
    )
