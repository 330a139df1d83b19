"""Plans and fetches software on the control node."""

from benchlab.control.action import ControlAction
from benchlab.control.software.steps import STEPS


class ActionModule(ControlAction):
    steps = STEPS
