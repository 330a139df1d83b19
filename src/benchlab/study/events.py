"""An Ansible callback that tells the benchlab command what is happening, one JSON line at a time."""

import json
import os
import signal
import sys
import threading
from typing import Any

from ansible import context
from ansible.plugins.callback import CallbackBase

from benchlab.study.playbook import EVENT_MARK, LIFELINE

_FORWARDED = ("starting", "measured", "activity")


def _end_with_parent(lifeline: int) -> None:
    """If the command is killed, the playbook must not go on unseen."""
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _cause(result: dict[str, Any]) -> str:
    failed = next(
        (item for item in result.get("results", []) if isinstance(item, dict) and item.get("failed")), result
    )
    parts = (str(failed.get(key) or "").strip()[-2000:] for key in ("msg", "stderr", "module_stderr"))
    return "\n".join(dict.fromkeys(filter(None, parts))) or "no cause was given"


class Events(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "benchlab.mysql.events"
    CALLBACK_NEEDS_ENABLED = True

    def _emit(self, kind: str, host: Any, **content: Any) -> None:
        event = json.dumps({"kind": kind, "host": host.get_name(), **content})
        print(f"\n{os.environ[EVENT_MARK]}{event}", file=sys.stdout, flush=True)

    def v2_playbook_on_start(self, playbook: Any) -> None:
        threading.Thread(target=_end_with_parent, args=(int(os.environ[LIFELINE]),), daemon=True).start()

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        is_plumbing = task.action == "ansible.builtin.validate_argument_spec"
        self._emit("step", host, step="" if is_plumbing else task.name, is_check=context.CLIARGS["check"])

    def v2_runner_on_ok(self, result: Any) -> None:
        for kind in _FORWARDED:
            if kind in result.result:
                self._emit(kind, result.host, content=result.result[kind])
        if result.task.action == "ansible.builtin.debug":
            self._emit("message", result.host, content=result.result["msg"])
        elif result.result.get("changed"):
            self._emit("changed", result.host, step=result.task.name)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if result.result.get("is_outcome"):
            self._emit("outcome", result.host)
        elif not ignore_errors:
            self._emit("failed", result.host, step=result.task.name, content=_cause(result.result))

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.v2_runner_on_failed(result)
