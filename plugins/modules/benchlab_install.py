"""Installs and describes software on the benchmark host."""

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.benchlab_host.install.verbs import VERBS
from ansible.module_utils.benchlab_host.module import serve
from ansible.module_utils.benchlab_host.processes import as_worker

if __name__ == "__main__":
    serve(AnsibleModule, {**VERBS, "finish": as_worker(VERBS["finish"])})
