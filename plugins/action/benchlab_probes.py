"""Works out what to ask the host's sysbench and mysqld, and applies their answers."""

from typing import ClassVar

from benchlab.study import probes
from benchlab.study.action import ControlAction


class ActionModule(ControlAction):
    steps: ClassVar = {"questions": probes.questions, "conclude": probes.conclude}
