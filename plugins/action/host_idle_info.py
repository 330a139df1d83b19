"""Fails if a study may be using a host."""

from typing import ClassVar

from benchlab.study.action import Action
from benchlab.study.bios import idle


class ActionModule(Action):
    states: ClassVar = {None: idle.require_idle}
