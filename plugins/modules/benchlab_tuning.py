#!/usr/bin/python
"""Tunes a host, restores it, and waits for it to be quiet."""

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.benchlab_host.machine import quiet, tuning
from ansible.module_utils.benchlab_host.module import serve


class NoticingModule(AnsibleModule):
    """Shows a verb's `notices` as warnings, and leaves them in the result to be recorded."""

    def exit_json(self, **result: object) -> None:
        for notice in result["notices"]:
            self.warn(notice)
        super().exit_json(**result)


if __name__ == "__main__":
    serve(
        NoticingModule,
        {"apply": tuning.apply, "restore": tuning.restore, "look": quiet.look, "wait": quiet.wait},
    )
