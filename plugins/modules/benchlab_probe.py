"""Asks sysbench about the user's scripts, and mysqld about the user's options."""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import serve
from ansible_collections.benchlab.mysql.plugins.module_utils.host.processes import as_worker
from ansible_collections.benchlab.mysql.plugins.module_utils.host.runner import probes

if __name__ == "__main__":
    serve(AnsibleModule, {"probe": as_worker(probes.probe)})
