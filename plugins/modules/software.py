from __future__ import annotations

DOCUMENTATION = """
module: software
short_description: Install or remove the lab's copy of a server build, an allocator or sysbench
description:
  - Installing takes two steps, because only the unpacked files tell which packages they need.
    Use O(state=staged), install the packages that it returns, and then use O(state=present).
  - A copy appears whole or not at all. The module waits for a running measurement before it installs.
  - The roles mysql_build, allocator and sysbench take all of these steps for you.
author: benchlab
extends_documentation_fragment: benchlab.mysql.lab
options:
  state:
    description:
      - V(staged) means unpacked, or already installed. An uploaded archive, or a distribution's package,
        is unpacked afresh over what was staged before.
      - V(present) compiles what was staged if it is source code, checks it, and moves it into place.
      - V(absent) removes the lab's own copies, and never a distribution's package or a C(path).
        It fails while a study holds the host, or while an instance's my.cnf names one of the copies.
    type: str
    choices: [present, staged, absent]
    default: present
  artifact:
    description: For V(staged) and V(present), an artifact that M(benchlab.mysql.artifact_info) returned.
    type: dict
  artifacts:
    description: For V(absent), the artifacts to remove.
    type: list
    elements: dict
  archive:
    description:
      - For V(staged), the file name of the artifact's archive, which is deleted once it is unpacked.
      - It must be in the folder that M(benchlab.mysql.software_info) returns as C(uploads).
    type: str
  boost:
    description: For V(present), the file name of Boost's archive in the same folder.
    type: str
attributes:
  check_mode:
    support: partial
    description: Says what would change. It cannot tell which packages an archive needs before it is unpacked.
  diff_mode: {support: full, description: Shows each copy that is added or removed, and its folder.}
"""

EXAMPLES = """
- name: Unpack the uploaded build
  benchlab.mysql.software:
    artifact: "{{ wanted.artifacts[0] }}"
    archive: "{{ fetched.archive | basename }}"
    state: staged

- name: Install it
  benchlab.mysql.software:
    artifact: "{{ wanted.artifacts[0] }}"

- name: Remove the builds
  benchlab.mysql.software:
    artifacts: "{{ wanted.artifacts }}"
    state: absent
"""

RETURN = """
packages:
  description: The distribution's packages that the artifact needs to compile or to run.
  type: list
  elements: str
  returned: when O(state=staged)
boost:
  description: The version of Boost that the source asks for and does not hold, or null.
  type: str
  returned: when O(state=staged)
"""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.core.outcome import Outcome
from ansible_collections.benchlab.mysql.plugins.module_utils.host.install import states
from ansible_collections.benchlab.mysql.plugins.module_utils.host.install.artifact import parse_artifact
from ansible_collections.benchlab.mysql.plugins.module_utils.host.lab import Lab
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import LAB_OPTIONS, run_module
from ansible_collections.benchlab.mysql.plugins.module_utils.host.processes import as_worker

ARGUMENT_SPEC = {
    **LAB_OPTIONS,
    "state": {"type": "str", "choices": ["present", "staged", "absent"], "default": "present"},
    "artifact": {"type": "dict"},
    "artifacts": {"type": "list", "elements": "dict"},
    "archive": {"type": "str"},
    "boost": {"type": "str"},
}


def main() -> None:
    module = AnsibleModule(
        ARGUMENT_SPEC,
        required_if=[
            ("state", "present", ["artifact"]),
            ("state", "staged", ["artifact"]),
            ("state", "absent", ["artifacts"]),
        ],
        mutually_exclusive=[("artifact", "artifacts")],
        supports_check_mode=True,
    )
    params = module.params

    def act(lab: Lab) -> Outcome:
        if params["state"] == "absent":
            return states.absent(lab, [parse_artifact(each) for each in params["artifacts"]])
        with as_worker(lab):
            if params["state"] == "staged":
                return states.staged(lab, parse_artifact(params["artifact"]), params["archive"])
            return states.present(lab, parse_artifact(params["artifact"]), params["boost"])

    run_module(module, act)


if __name__ == "__main__":
    main()
