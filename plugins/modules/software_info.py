from __future__ import annotations

DOCUMENTATION = """
module: software_info
short_description: Describe the installed builds, allocators and sysbench, and list what is missing
description:
  - Asks each binary for its version, and fails if that contradicts its entry.
  - Needs no root. The answers are remembered under O(root) until the binary changes.
author: benchlab
extends_documentation_fragment: benchlab.mysql.lab
options:
  artifacts:
    description: Artifacts that M(benchlab.mysql.artifact_info) returned.
    type: list
    elements: dict
    default: []
  packages:
    description: Distribution packages to look for, beside those that the artifacts need.
    type: list
    elements: str
    default: []
  required:
    description: Whether to fail if anything is missing.
    type: bool
    default: false
attributes:
  check_mode: {support: full, description: Gives the same description, and remembers nothing.}
  diff_mode: {support: none, description: Has no change to show.}
"""

EXAMPLES = """
- name: See which builds are installed
  benchlab.mysql.software_info:
    artifacts: "{{ wanted.artifacts }}"
  register: found

- name: See whether the host has a compiler
  benchlab.mysql.software_info:
    packages: [gcc, make]
  register: compiler
"""

RETURN = """
installed:
  description: The path, version and other details of each artifact that is ready for use, by name.
  type: dict
  returned: success
missing_artifacts:
  description: The artifacts that M(benchlab.mysql.software) must install. Two that share a copy appear once.
  type: list
  elements: dict
  returned: success
missing_packages:
  description: The distribution's packages that must be installed.
  type: list
  elements: str
  returned: success
uploads:
  description: The folder on the host to copy archives into.
  type: str
  returned: success
package_manager:
  description: Either V(apt) or V(dnf).
  type: str
  returned: success
is_root:
  description: Whether the module ran as root.
  type: bool
  returned: success
my_cnf:
  description: The file that a server's package has made C(/etc/mysql/my.cnf) point to, or null.
  type: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.core.outcome import Outcome
from ansible_collections.benchlab.mysql.plugins.module_utils.host.install import info
from ansible_collections.benchlab.mysql.plugins.module_utils.host.install.artifact import parse_artifact
from ansible_collections.benchlab.mysql.plugins.module_utils.host.lab import Lab
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import LAB_OPTIONS, run_module

ARGUMENT_SPEC = {
    **LAB_OPTIONS,
    "artifacts": {"type": "list", "elements": "dict", "default": []},
    "packages": {"type": "list", "elements": "str", "default": []},
    "required": {"type": "bool", "default": False},
}


def main() -> None:
    module = AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True)
    params = module.params

    def act(lab: Lab) -> Outcome:
        artifacts = [parse_artifact(each) for each in params["artifacts"]]
        return info.look(lab, artifacts, params["packages"], params["required"])

    run_module(module, act)


if __name__ == "__main__":
    main()
