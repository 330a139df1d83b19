"""See plugins/modules/study_questions_info.py."""

from typing import ClassVar

from benchlab.study import probes
from benchlab.study.action import Action


class ActionModule(Action):
    states: ClassVar = {None: probes.questions}
