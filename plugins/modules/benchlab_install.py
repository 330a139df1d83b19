"""Installs and describes software on the benchmark host."""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.host.install.verbs import VERBS
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import serve
from ansible_collections.benchlab.mysql.plugins.module_utils.host.processes import as_worker

if __name__ == "__main__":
    serve(AnsibleModule, {**VERBS, "finish": as_worker(VERBS["finish"])})
