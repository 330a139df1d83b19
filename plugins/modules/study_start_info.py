DOCUMENTATION = """
module: study_start_info
short_description: Plan one start of a study
description:
  - It turns a variant and its remaining cells into a job for the host.
author: benchlab
extends_documentation_fragment:
  - benchlab.mysql.attributes.info
  - benchlab.mysql.study
  - benchlab.mysql.study.host
options:
  start:
    description: One of the starts that M(benchlab.mysql.study_round_info) listed.
    type: dict
    required: true
"""

EXAMPLES = """
- name: Plan the start
  benchlab.mysql.study_start_info:
    study: "{{ benchmark_study }}"
    host: "{{ benchmark_host }}"
    start: "{{ left.starts[0] }}"
"""

RETURN = """
job:
  description: JSON for M(benchlab.mysql.benchmark_start).
  type: str
  returned: success
title:
  description: The round and the variant.
  type: str
  returned: success
servers:
  description: For each server, its options and the library to preload. A job may have several.
  type: list
  returned: success
huge_pages:
  description: How many huge pages to reserve.
  type: int
  returned: success
starting:
  description: Estimates of the time that this start and the rest will take.
  type: dict
  returned: success
"""
