"""The lab's housekeeping on a host. Needs nothing but Python."""

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.benchlab_host import huge_pages, lease, outbox, removal, survey
from ansible.module_utils.benchlab_host.module import serve

VERBS = {
    "survey": survey.survey,
    "activity": survey.activity,
    "claim": lease.claim,
    "release": lease.release,
    "reserve_huge_pages": huge_pages.reserve,
    "give_back_huge_pages": huge_pages.give_back,
    "pack": outbox.pack,
    "discard": outbox.discard,
    "remove_root": removal.remove_root,
}

if __name__ == "__main__":
    serve(AnsibleModule, VERBS)
