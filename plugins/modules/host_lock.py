#!/usr/bin/python

DOCUMENTATION = """
module: host_lock
short_description: Lock a host for one study, or unlock it
description:
  - Locking makes the root if it is missing, and waits for a start that the same study left running.
    It fails if somebody else holds the lock.
  - Unlocking ends the study's processes. It leaves the instances of the role mysql_server running.
author: benchlab
extends_documentation_fragment: [benchlab.mysql.lab, benchlab.mysql.attributes]
options:
  state:
    description: Whether the host should be locked.
    type: str
    choices: [locked, unlocked]
    default: locked
  lock:
    description:
      - The lock to take, which O(state=locked) requires.
      - C(id) is a word, and C(description) is what others are told of the holder. Both are required.
      - With C(gives_way) true, anyone may take the lock while nothing runs under it.
      - A study also sets C(machine) and C(host), which say where its results belong.
    type: dict
  share_host:
    description: Lock the host even though a study under another root is using it.
    type: bool
    default: false
  ended:
    description: The description of an earlier holder of the same lock that is known to have ended.
    type: str
  only_id:
    description: Unlock only if the lock has this id. Empty means any lock.
    type: str
    default: ""
"""

EXAMPLES = """
- name: Keep studies off the host
  benchlab.mysql.host_lock:
    lock: {id: upgrade, description: Ann's kernel upgrade}

- name: Let them back on
  benchlab.mysql.host_lock:
    state: unlocked
    only_id: upgrade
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
made_root:
  description: Whether the root had to be made.
  returned: when O(state=locked)
  type: bool
group_id:
  description: The group that mysqld runs as. Null in check mode.
  returned: when O(state=locked)
  type: int
ended_processes:
  description: Whether a process of the lab's was running.
  returned: when O(state=unlocked)
  type: bool
huge_pages_held:
  description: Whether huge pages are still reserved.
  returned: when O(state=unlocked)
  type: bool
untidy_servers:
  description: For each running server that an interrupted start left changed, where its password comes from.
  type: list
  elements: str
  returned: success
is_displaced:
  description: Whether a copy of the caller's results folder holds the lock, which then stays.
  returned: when O(state=unlocked)
  type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.core.outcome import Outcome
from ansible_collections.benchlab.mysql.plugins.module_utils.host.lab import Lab
from ansible_collections.benchlab.mysql.plugins.module_utils.host.locking import lock, neighbours
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import LAB_OPTIONS, run_module

ARGUMENT_SPEC = {
    **LAB_OPTIONS,
    "state": {"type": "str", "choices": ["locked", "unlocked"], "default": "locked"},
    "lock": {"type": "dict"},
    "share_host": {"type": "bool", "default": False},
    "ended": {"type": "str"},
    "only_id": {"type": "str", "default": ""},
}


def act(lab: Lab, given: dict) -> Outcome:
    if given["state"] == "unlocked":
        return neighbours.release(lab, given["only_id"])
    return neighbours.take(lab, lock.asked_for(given["lock"] or {}), given["share_host"], given["ended"])


if __name__ == "__main__":
    module = AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True)
    run_module(module, lambda lab: act(lab, module.params))
