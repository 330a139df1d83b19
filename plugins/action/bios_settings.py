"""Stages BIOS settings in an iDRAC."""

from typing import ClassVar

from benchlab.study.bios import settings
from benchlab.study.bios.action import RedfishAction


class ActionModule(RedfishAction):
    states: ClassVar = {"staged": settings.staged}
