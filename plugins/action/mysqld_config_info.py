from typing import ClassVar

from benchlab.study.action import Action
from benchlab.study.named_instance import configuration


class ActionModule(Action):
    states: ClassVar = {None: configuration}
