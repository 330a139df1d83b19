"""Everything that runs mysqld or sysbench on a host."""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import serve
from ansible_collections.benchlab.mysql.plugins.module_utils.host.runner import detach, loading, serving

VERBS = {
    "create": loading.create,
    "load": loading.load,
    "abandon": loading.abandon,
    "serve": serving.serve,
    "measure": detach.measure,
}

if __name__ == "__main__":
    serve(AnsibleModule, VERBS)
