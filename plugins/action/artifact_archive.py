"""Keeps an artifact's archive in the control node's cache."""

from benchlab.study.action import Action
from benchlab.study.software import actions


class ActionModule(Action):
    states = {"present": actions.archive_present, "absent": actions.archive_absent}  # noqa: RUF012
