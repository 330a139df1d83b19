"""Reports progress to the benchlab command."""

from benchlab.study.events import Events


class CallbackModule(Events):
    pass
