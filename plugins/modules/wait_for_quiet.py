#!/usr/bin/python

DOCUMENTATION = """
module: wait_for_quiet
short_description: Wait for a RAID resync, and warn of other load
description:
  - Waits for software RAID arrays to end a resync, rebuild or check. It does not wait in check mode.
  - Then warns of an array that is still busy or degraded, of busy CPUs, and of each running instance
    of the role mysql_server, under any root. Changes nothing.
author: benchlab
extends_documentation_fragment: benchlab.mysql.lab
attributes:
  check_mode:
    description: Can run in check mode, and say whether it would change anything.
    support: full
  diff_mode:
    description: Shows what changes, when in diff mode.
    support: none
options:
  timeout:
    description: The longest wait, in seconds. After it the module warns, and does not fail.
    type: int
    default: 7200
  announce:
    description:
      - Where it would wait, say so in a warning and return at once, with RV(must_wait) true.
      - A module can show nothing until it ends, so use this ahead of a long wait.
    type: bool
    default: false
  system_root:
    description: The folder that holds C(proc) and C(sys). Change it only for a test.
    type: path
    default: /
"""

EXAMPLES = """
- name: Wait up to an hour for the disks
  benchlab.mysql.wait_for_quiet:
    timeout: 3600
"""

RETURN = """
root:
  description: The lab's folder on the host, as an absolute path.
  returned: success
  type: str
warning_messages:
  description: The warnings that the module showed.
  returned: success
  type: list
  elements: str
must_wait:
  description: Whether O(announce) left a wait undone.
  returned: success
  type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.core.outcome import Outcome
from ansible_collections.benchlab.mysql.plugins.module_utils.host.lab import Lab
from ansible_collections.benchlab.mysql.plugins.module_utils.host.machine import quiet
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import LAB_OPTIONS, run_module

ARGUMENT_SPEC = {
    **LAB_OPTIONS,
    "timeout": {"type": "int", "default": 7200},
    "announce": {"type": "bool", "default": False},
    "system_root": {"type": "path", "default": "/"},
}


def act(lab: Lab, given: dict) -> Outcome:
    return (quiet.announce if given["announce"] else quiet.wait)(lab, given["timeout"], given["system_root"])


if __name__ == "__main__":
    module = AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True)
    run_module(module, lambda lab: act(lab, module.params))
