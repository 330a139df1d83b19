"""See plugins/modules/study_loads_info.py."""

from typing import ClassVar

from benchlab.study import servers
from benchlab.study.action import Action


class ActionModule(Action):
    states: ClassVar = {None: servers.loads}
