"""See plugins/modules/study_round_info.py."""

from typing import ClassVar

from benchlab.study import rounds
from benchlab.study.action import Action


class ActionModule(Action):
    states: ClassVar = {None: rounds.round_starts}
