"""Plans and fetches software on the control node."""

from benchlab.study.action import ControlAction
from benchlab.study.software.steps import STEPS


class ActionModule(ControlAction):
    steps = STEPS
