#!/usr/bin/python
"""Tunes a host, restores it, and waits for it to be quiet."""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.host.machine import logind, quiet, tuning
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import serve

VERBS = {
    "apply": tuning.apply,
    "restore": tuning.restore,
    "look": quiet.look,
    "wait": quiet.wait,
    "spare_at_logout": logind.spare,
    "warn_of_logout": logind.warn,
    "restore_logind": logind.restore,
}

if __name__ == "__main__":
    serve(AnsibleModule, VERBS)
