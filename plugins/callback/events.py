"""Reports progress to the benchlab command."""

from benchlab.study.callback import Events


class CallbackModule(Events):
    pass
