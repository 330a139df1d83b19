#!/usr/bin/python

DOCUMENTATION = """
module: lab_facts
short_description: Describe a host and the lab on it
description:
  - Reads the hardware, the kernel's settings and what the lab keeps on the host. Changes nothing.
  - Needs only Python, so it works on a host where nothing is installed. Register the result to use it.
author: benchlab
extends_documentation_fragment: [benchlab.mysql.lab, benchlab.mysql.attributes.info]
options:
  gather:
    description: V(activity) leaves out the host's facts and data sets, and is cheap enough during a study.
    type: str
    choices: [all, activity]
    default: all
  other_roots:
    description: Whether to look for studies under another root too.
    type: bool
    default: false
  check_root:
    description: Fail unless the lab may use O(root). Only for O(gather=all).
    type: bool
    default: false
  check_lock:
    description:
      - Fail if this lock could not be taken now. Only for O(gather=all).
      - It has the keys of the option C(lock) of M(benchlab.mysql.host_lock).
    type: dict
  share_host:
    description: Whether O(check_lock) allows a study under another root.
    type: bool
    default: false
"""

EXAMPLES = """
- name: Ask what the lab is doing
  benchlab.mysql.lab_facts:
    gather: activity
  register: lab

- name: Fail if the host is locked
  ansible.builtin.assert:
    that: lab.activity.lock is none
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
activity:
  description: The C(lock) and the measurement C(under_way), each or null, and C(pending_measurements).
  returned: success
  type: dict
other_studies:
  description: Who uses the host under another root. Empty without O(other_roots).
  returned: success
  type: list
instances:
  description: The names of the instances that the role mysql_server keeps under the root.
  returned: success
  type: list
saved_settings:
  description: The names of the files that hold settings which are yet to be restored.
  returned: success
  type: list
visited_servers:
  description: For each running server that has tables of the lab's, where its password comes from.
  returned: success
  type: list
facts:
  description: The system, processors, memory, limits and storage, as docs/hosts.md lists them.
  returned: when O(gather=all)
  type: dict
machine:
  description: An id that is the same under every name of one host, until it reboots.
  returned: when O(gather=all)
  type: str
datasets:
  description: By key, each data set's manifest (C(loaded)), C(has_copy) and C(bytes).
  returned: when O(gather=all)
  type: dict
moved_from:
  description: The lock, if the study of O(check_lock) took it from another results folder.
  returned: when O(gather=all)
  type: dict
ssh_user:
  description: The C(user_id) and C(group_id) that the module ran with.
  returned: when O(gather=all)
  type: dict
is_ready:
  description: Whether the root and its folders exist, and the server's user can write there.
  returned: when O(gather=all)
  type: bool
needs_sudo:
  description: Whether making the root takes sudo. False without O(check_root).
  returned: when O(gather=all)
  type: bool
made_with_sudo:
  description: Whether removing the root takes sudo.
  returned: when O(gather=all)
  type: bool
needs_user:
  description: Whether the user that mysqld runs as has to be added.
  returned: when O(gather=all)
  type: bool
owns_user:
  description: Whether that user was added for this root.
  returned: when O(gather=all)
  type: bool
needs_packages:
  description: Whether a Python library that the lab needs is missing.
  returned: when O(gather=all)
  type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.core.outcome import Outcome
from ansible_collections.benchlab.mysql.plugins.module_utils.host import lab_facts
from ansible_collections.benchlab.mysql.plugins.module_utils.host.lab import Lab
from ansible_collections.benchlab.mysql.plugins.module_utils.host.locking import lock
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import LAB_OPTIONS, run_module

ARGUMENT_SPEC = {
    **LAB_OPTIONS,
    "gather": {"type": "str", "choices": ["all", "activity"], "default": "all"},
    "other_roots": {"type": "bool", "default": False},
    "check_root": {"type": "bool", "default": False},
    "check_lock": {"type": "dict"},
    "share_host": {"type": "bool", "default": False},
}


def act(lab: Lab, given: dict) -> Outcome:
    if given["gather"] == "activity":
        return Outcome(lab_facts.state(lab, given["other_roots"]))
    wanted = lock.asked_for(given["check_lock"]) if given["check_lock"] else None
    return Outcome(
        lab_facts.gather(lab, given["check_root"], wanted, given["share_host"], given["other_roots"])
    )


if __name__ == "__main__":
    module = AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True)
    run_module(module, lambda lab: act(lab, module.params))
