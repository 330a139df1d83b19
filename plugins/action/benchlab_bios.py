"""The dell_bios role's decisions, on the control node."""

from typing import ClassVar

from benchlab.study import bios, bios_reboot
from benchlab.study.action import ControlAction


class ActionModule(ControlAction):
    steps: ClassVar = {
        "prepare": bios.prepare,
        "compare": bios.compare,
        "require_idle": bios_reboot.require_idle,
        "staged": bios.staged,
        "scheduled": bios.scheduled,
        "powered_off": bios.powered_off,
        "confirm": bios.confirm,
    }
