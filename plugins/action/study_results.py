"""See plugins/modules/study_results.py."""

from typing import ClassVar

from benchlab.study import rescue, rounds
from benchlab.study.action import Action


class ActionModule(Action):
    states: ClassVar = {"filed": rounds.file_results, "rescued": rescue.file_pending}
