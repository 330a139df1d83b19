"""Reports progress to the benchlab command."""

from benchlab.control.events import Events


class CallbackModule(Events):
    pass
