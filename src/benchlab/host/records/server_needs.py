"""What a study needs of a server that is already running, which is checked before any load."""

from __future__ import annotations

from dataclasses import dataclass

from .instance import ExpectedOption
from .job import Setup
from .running import RunningServer


@dataclass(frozen=True)
class ServerNeeds:
    setup: Setup  # of its first variant
    options: list[ExpectedOption]  # of all its variants
    allocators: list[str]
    limits: dict[str, list[str]]  # by variable: its least value, and what needs that
    time_zones: list[str]
    qualifiers: dict[str, list[str]]  # by workload, each name that its SQL has before a dot
    dump_privileges: list[str]
    mutex_waits: bool

    @property
    def server(self) -> RunningServer:
        assert self.setup.server.running
        return self.setup.server.running
