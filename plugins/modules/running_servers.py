#!/usr/bin/python

DOCUMENTATION = """
module: running_servers
short_description: Check, load or leave the servers that the lab did not start
description:
  - The host remembers each server that it has written to, so leaving them needs no matrix.
author: benchlab
extends_documentation_fragment: [benchlab.mysql.lab, benchlab.mysql.lab.passwords]
attributes:
  check_mode:
    support: partial
    details: It contacts no server.
  diff_mode:
    support: none
options:
  state:
    description:
      - V(checked) fails if a server cannot take the study, and changes nothing.
      - V(loaded) gives each the data of its first variant.
      - V(tidy) puts back the globals that an interrupted start left.
      - V(absent) also drops what the lab made.
    type: str
    choices: [checked, loaded, tidy, absent]
    required: true
  needs:
    description: For V(checked) and V(loaded), as M(benchlab.mysql.study_host) lists them.
    type: json
    default: "[]"
"""

EXAMPLES = """
- name: Put back the servers' globals
  benchlab.mysql.running_servers:
    state: tidy
    passwords: "{{ lookup('benchlab.mysql.server_passwords', lab_host_released.untidy_servers) }}"
"""

RETURN = """
variables:
  description: The global variables of each server.
  type: dict
  returned: with O(state=checked)
"""

import json

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.core.outcome import Outcome
from ansible_collections.benchlab.mysql.plugins.module_utils.core.parsing import parse
from ansible_collections.benchlab.mysql.plugins.module_utils.host.lab import Lab
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import (
    LAB_OPTIONS,
    PASSWORDS_OPTION,
    run_module,
)
from ansible_collections.benchlab.mysql.plugins.module_utils.host.records.server_needs import ServerNeeds
from ansible_collections.benchlab.mysql.plugins.module_utils.host.running import leaving, survey

ARGUMENT_SPEC = {
    **LAB_OPTIONS,
    **PASSWORDS_OPTION,
    "state": {"type": "str", "choices": ["checked", "loaded", "tidy", "absent"], "required": True},
    "needs": {"type": "json", "default": "[]"},
}


def act(lab: Lab, state: str, needs: list[ServerNeeds]) -> Outcome:
    if state in ("tidy", "absent"):
        return leaving.ensure_tidy(lab) if state == "tidy" else leaving.ensure_absent(lab)
    wanted = [] if lab.check_mode else needs
    return survey.survey(lab, wanted) if state == "checked" else survey.ensure_loaded(lab, wanted)


if __name__ == "__main__":
    module = AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True)
    given = [parse(ServerNeeds, each) for each in json.loads(module.params["needs"])]
    run_module(module, lambda lab: act(lab, module.params["state"], given))
