"""Sets how often Ansible looks for finished tasks."""

from benchlab.study.pace import Pace


class CallbackModule(Pace):
    pass
