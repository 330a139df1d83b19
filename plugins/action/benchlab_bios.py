"""The dell_bios role's decisions, on the control node."""

from typing import ClassVar

from benchlab.control import bios
from benchlab.control.action import ControlAction


class ActionModule(ControlAction):
    steps: ClassVar = {
        "prepare": bios.prepare,
        "compare": bios.compare,
        "staged": bios.staged,
        "scheduled": bios.scheduled,
        "confirm": bios.confirm,
    }
