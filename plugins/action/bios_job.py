"""Reboots a host into a BIOS job."""

from typing import ClassVar

from benchlab.study.bios import job
from benchlab.study.bios.action import RedfishAction


class ActionModule(RedfishAction):
    states: ClassVar = {"completed": job.completed}
