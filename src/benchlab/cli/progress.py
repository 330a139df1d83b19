"""Shows a playbook's events: a progress bar on a terminal, plain lines elsewhere."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from rich.console import RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from benchlab.cli.shared import complain, err, out, warn
from benchlab.core.units import rough_time
from benchlab.host.lab import Json
from benchlab.study.playbook import Ansible

# Redrawing costs CPU, which a benchmark on the same machine would feel.
_REFRESHES_PER_SECOND = 0.5


@dataclass
class _HostProgress:
    doing: str = ""
    failure: str = ""
    start: Json | None = None
    first_start_began: float = 0.0
    start_began: float = 0.0

    def seconds_left(self) -> float:
        assert self.start
        return float(
            self.start["seconds_left"] - min(time.monotonic() - self.start_began, self.start["seconds"])
        )

    def row(self) -> list[RenderableType]:
        if not self.start:
            return [Text(self.doing)]
        spent, left = time.monotonic() - self.first_start_began, self.seconds_left()
        bar = ProgressBar(total=spent + left, completed=spent, width=20)
        return [Text(self.start["title"]), bar, Text(f"about {rough_time(left)} left")]


@dataclass
class Display:
    several_hosts: bool = False
    activity: dict[str, Json] = field(default_factory=dict)
    saw_failure: bool = False
    saw_outcome: bool = False
    # False under --check, and for --list-hosts and its like.
    acted: bool = False
    _hosts: dict[str, _HostProgress] = field(default_factory=dict)
    _warned: set[str] = field(default_factory=set)
    _live: Live | None = None

    def show(self, event: Json) -> None:
        kind, content, name = event["kind"], event.get("content"), event.get("host", "")
        prefix = f"{name}: " if self.several_hosts else ""
        if kind == "warning" and content not in self._warned:
            self._warned.add(event["content"])
            warn(event["content"])
        elif kind == "step":
            self._hosts.setdefault(name, _HostProgress()).doing = event["step"]
            self.acted = not event["is_check"]
            self._begin_bar()
        elif kind == "changed" and not self._hosts[name].start:
            err.print(f"{prefix}{'changed' if self.acted else 'would change'}: {event['step']}")
        elif kind == "starting":
            self._starting(self._hosts[name], event["content"], prefix)
        elif kind == "measured":
            for line in event["content"]:
                err.print(f"{prefix}  {line}")
        elif kind == "message":
            out.print(f"{prefix}{content}")
        elif kind == "activity":
            self.activity[name] = event["content"]
        elif kind == "failed" and not self._is_repeated(name, event["content"]):
            self.saw_failure = True
            complain(f"host {name}, step {event['step']!r}:\n  {content}")
        elif kind == "outcome":
            self.saw_outcome = True

    def _is_repeated(self, name: str, cause: str) -> bool:
        """A step that cleans up after a failure then fails with the same cause."""
        host = self._hosts[name]
        earlier, host.failure = host.failure, cause
        return bool(earlier) and earlier in cause

    def _starting(self, host: _HostProgress, start: Json, prefix: str) -> None:
        host.start, host.start_began = start, time.monotonic()
        host.first_start_began = host.first_start_began or host.start_began
        left = (
            ""
            if self._live
            else f" ({start['starts_left']} to go, about {rough_time(start['seconds_left'])} left)"
        )
        err.print(f"{prefix}{start['title']}{left}")

    def _begin_bar(self) -> None:
        """Only once tasks run, so that Ansible's password prompts come first."""
        if err.is_terminal and not self._live:
            self._live = Live(
                console=err,
                get_renderable=self._render,
                refresh_per_second=_REFRESHES_PER_SECOND,
                transient=True,
            )
            self._live.start()

    def _render(self) -> RenderableType:
        table = Table.grid(padding=(0, 1))
        for name, host in list(self._hosts.items()):
            table.add_row(Text(name, style="bold"), *host.row())
        return table

    def play(self, ansible: Ansible, playbook: str, variables: Mapping[str, object]) -> bool:
        """True unless a host or Ansible itself failed."""
        self.several_hosts = len(ansible.hosts) > 1
        try:
            ended = ansible.run(playbook, variables, self.show)
        finally:
            if self._live:
                self._live.stop()
        failed = not ended.succeeded and (self.saw_failure or not self.saw_outcome)
        if failed and not self.saw_failure:
            complain("Ansible failed: " + ("\n  ".join(ended.errors) or "it was ended"))
        if failed or self.saw_failure:
            err.print(f"The full log is {ended.log}")
        return not failed
