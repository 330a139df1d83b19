"""Works out what a host must install for the given entries."""

from benchlab.study.action import Action
from benchlab.study.software import actions


class ActionModule(Action):
    states = {None: actions.wanted}  # noqa: RUF012
