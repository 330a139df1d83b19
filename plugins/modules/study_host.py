DOCUMENTATION = """
module: study_host
short_description: Check a host for a study, and record it in the results folder
description:
  - V(checked) fails if the host cannot hold the study.
  - V(registered) records the host, and fails if it or its software is not what began the study.
  - V(probed) applies what the host's sysbench and mysqld answered to the study.
  - V(needs) returns, as C(needs), what M(benchlab.mysql.running_servers) is to check.
  - V(surveyed) fails if a running server has changed since the study measured it.
  - V(warned) keeps warnings with the host's results, where every comparison repeats them.
author: benchlab
extends_documentation_fragment: benchlab.mysql.study
options:
  about:
    description: For V(warned), the host that the warnings are about, if that is the load host.
    type: str
  state:
    description: What holds of the host afterwards.
    type: str
    choices: [checked, registered, probed, needs, surveyed, warned]
    default: checked
  host:
    description: The host's name in the inventory or, for V(needs), its description.
    type: raw
  facts:
    description: For V(checked), what M(benchlab.mysql.lab_facts) returned for each of the study's
      hosts.
    type: dict
  description:
    description: For V(registered) and V(probed), the host's name, root, port, facts and installed
      software.
    type: dict
  hosts:
    description: For V(registered), the names of the study's hosts.
    type: list
    elements: str
  tuning:
    description: For V(registered), the kernel's settings.
    type: dict
  tuning_warnings:
    description: For V(registered), what could not be tuned.
    type: list
    elements: str
  warnings:
    description: For V(registered) and V(warned), the warnings that every comparison repeats.
    type: list
    elements: str
  retry_failed:
    description: For V(registered), whether to measure again what failed.
    type: bool
    default: false
  lab_facts:
    description: For V(probed), what M(benchlab.mysql.lab_facts) returned.
    type: dict
  answers:
    description: For V(probed), what M(benchlab.mysql.probe_info) returned.
    type: dict
  stop_if_doomed:
    description: For V(probed), whether to fail if the rejected options leave nothing to compare.
    type: bool
    default: false
  check_options:
    description: For V(needs), whether an option that a server lacks or refuses ends the study.
    type: bool
    default: true
  variables:
    description: For V(surveyed), what M(benchlab.mysql.running_servers) returned.
    type: dict
attributes:
  check_mode:
    description: V(checked) changes nothing. Skip the other states in check mode.
    support: partial
  diff_mode:
    description: It has no difference to show.
    support: none
"""

EXAMPLES = """
- name: Check that the host can hold the study
  benchlab.mysql.study_host:
    study: "{{ benchmark_study }}"
    host: "{{ inventory_hostname }}"
    facts: "{{ {inventory_hostname: lab_host_survey} }}"
"""

RETURN = """
hosts:
  description: The names of the hosts that run the study's servers.
  type: list
  returned: checked
shared_machine:
  description: A warning for each other host that is the same machine.
  type: list
  returned: checked
ended:
  description: The description of a lock whose run has ended, or null.
  type: str
  returned: checked
in_pairs:
  description: For a study in slices, whether the variants do not all fit on the host at once.
  type: bool
  returned: checked
rounds:
  description: The rounds that may still have work for the host.
  type: list
  returned: registered
study:
  description: The study, as later tasks must see it.
  type: dict
  returned: probed
builds:
  description: The host's builds, with the options that each rejects.
  type: dict
  returned: probed
"""
