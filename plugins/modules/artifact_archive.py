DOCUMENTATION = """
module: artifact_archive
short_description: Fetch an artifact's archive to the control node
description:
  - Downloads a tarball and checks it, or packs a conda package or a git commit.
  - The archive is kept in C(~/.cache/benchlab), and is made once however many hosts ask for it.
author: benchlab
options:
  artifact:
    description: An artifact that M(benchlab.mysql.artifact_info) returned.
    type: dict
    required: true
  state:
    description: Whether the cache holds the archive afterwards.
    type: str
    choices: [present, absent]
    default: present
  boost:
    description: With O(state=present), fetch this version of Boost for the artifact, and not its own archive.
    type: str
  mirror:
    description: With O(boost), an address that replaces the scheme and host of Boost's.
    type: str
    default: ""
  boost_sums:
    description: With O(boost), the SHA-256 of each Boost release that the lab does not know, by version.
    type: dict
attributes:
  check_mode: {support: full, description: Says whether the cache would change, and fetches nothing.}
  diff_mode: {support: full, description: Shows the file that is added or removed.}
"""

EXAMPLES = """
- name: Fetch the first artifact
  benchlab.mysql.artifact_archive:
    artifact: "{{ wanted.artifacts[0] }}"
  register: fetched
"""

RETURN = """
archive:
  description: The archive's path on the control node.
  type: str
  returned: success
"""
