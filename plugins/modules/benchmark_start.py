DOCUMENTATION = """
module: benchmark_start
short_description: Start a variant's server on its data set, read it back, and measure it or leave it running
description:
  - The role benchlab.mysql.benchmark plans the job. The host must be locked for its study.
  - The runner is detached from SSH, so a lost connection loses nothing. A repeated call waits for the first.
author: benchlab
extends_documentation_fragment: [benchlab.mysql.lab, benchlab.mysql.lab.passwords]
attributes:
  check_mode:
    description: Can run in check mode, and says whether it would change anything.
    support: full
  diff_mode:
    description: Shows what it changes.
    support: partial
    details: Only with O(state=running), for my.cnf.
options:
  job:
    description: The starts, and the cells to measure in each.
    type: json
    required: true
  my_cnfs:
    description: The text of my.cnf for each start.
    type: list
    elements: str
    required: true
  state:
    description:
      - V(measured) measures each cell, stops the server and packs the results.
      - V(running) leaves the server of the first start running.
    type: str
    choices: [measured, running]
    default: measured
"""

EXAMPLES = """
- name: Measure the start
  benchlab.mysql.benchmark_start:
    job: "{{ planned.job }}"
    my_cnfs: ["{{ my_cnf }}"]
  register: measured
"""

RETURN = """
archive:
  description: The archive of results on the host, or null if there are none.
  type: str
  returned: when O(state=measured)
huge_pages_held:
  description: Whether the lab has reserved huge pages.
  type: bool
  returned: when O(state=measured)
halt:
  description: Why the study cannot go on, or null. The task does not fail, so that the results are fetched.
  type: str
  returned: when O(state=measured)
client:
  description: A command-line client on the host, or null.
  type: str
  returned: when O(state=running)
"""

import json

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.core.parsing import parse
from ansible_collections.benchlab.mysql.plugins.module_utils.host.instances import serving
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import (
    LAB_OPTIONS,
    PASSWORDS_OPTION,
    run_module,
)
from ansible_collections.benchlab.mysql.plugins.module_utils.host.records.job import Job
from ansible_collections.benchlab.mysql.plugins.module_utils.host.runner import detach

ARGUMENT_SPEC = {
    **LAB_OPTIONS,
    **PASSWORDS_OPTION,
    "job": {"type": "json", "required": True},
    "my_cnfs": {"type": "list", "elements": "str", "required": True},
    "state": {"type": "str", "choices": ["measured", "running"], "default": "measured"},
}

if __name__ == "__main__":
    module = AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True)
    job, my_cnfs = parse(Job, json.loads(module.params["job"])), module.params["my_cnfs"]
    if len(job.starts) != len(my_cnfs):
        module.fail_json(msg="give one of my_cnfs for each start of the job")
    if module.params["state"] == "running":
        run_module(module, lambda lab: serving.serve(lab, job.starts[0], my_cnfs[0]))
    else:
        run_module(module, lambda lab: detach.measure(lab, job, my_cnfs))
