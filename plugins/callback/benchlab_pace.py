"""Sets how often Ansible looks for finished tasks."""

from benchlab.control.pace import Pace


class CallbackModule(Pace):
    pass
