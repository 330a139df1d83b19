"""The lab's housekeeping on a host. Needs nothing but Python."""

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.benchlab.mysql.plugins.module_utils.host import (
    clients,
    huge_pages,
    lab_facts,
    neighbours,
    pending_results,
    removal,
    sudo_root,
)
from ansible_collections.benchlab.mysql.plugins.module_utils.host.module import serve

VERBS = {
    "survey": lab_facts.survey,
    "activity": lab_facts.activity,
    "make_root": sudo_root.make,
    "claim": neighbours.claim,
    "release": neighbours.release,
    "find_client": clients.find,
    "reserve_huge_pages": huge_pages.reserve,
    "give_back_huge_pages": huge_pages.give_back,
    "pack": pending_results.pack,
    "discard": pending_results.discard,
    "pack_pending": removal.pack_pending,
    "remove_root": removal.remove_root,
}

if __name__ == "__main__":
    serve(AnsibleModule, VERBS)
