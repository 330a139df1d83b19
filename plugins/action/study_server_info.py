"""See plugins/modules/study_server_info.py."""

from typing import ClassVar

from benchlab.study import servers
from benchlab.study.action import Action


class ActionModule(Action):
    states: ClassVar = {None: servers.first_variant}
