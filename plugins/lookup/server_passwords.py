DOCUMENTATION = """
name: server_passwords
short_description: Find the passwords of running servers
description:
  - The result is for the option C(passwords) of the lab's modules, which keep it out of logs.
author: benchlab
options:
  _terms:
    description: One list. Each item is C($NAME) for an environment variable, or else the name of a variable.
    required: true
"""

EXAMPLES = """
- name: Put back the servers' globals
  benchlab.mysql.running_servers:
    state: tidy
    passwords: "{{ lookup('benchlab.mysql.server_passwords', ['$BENCH_PASSWORD']) }}"
"""

RETURN = """
_raw:
  description: The passwords that are set, encoded.
  type: list
  elements: str
"""

from ansible.plugins.lookup import LookupBase

from ansible_collections.benchlab.mysql.plugins.plugin_utils.package import require_package


class LookupModule(LookupBase):
    def run(self, terms: list, variables: dict, **_: object) -> list:
        # Not at the top, since ansible-doc imports a lookup.
        require_package()
        from benchlab.study.ansible.passwords import encoded

        return [encoded(terms[0], variables, self._templar.template)]
