"""What makes the load, and where it connects. generators/choice.py chooses the generator."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Optional, Protocol

from ...core.parsing import when_absent
from .evidence import Awake, Link, LoadHostUsage

# In the folder `run`. The generator of the user's statements adds what it counted, for the collector.
COUNTS_FILE = "statement-counts.txt"
# In `run` too, since only the server's user may enter that.
INPUTS_FOLDER = "inputs"


@dataclass(frozen=True)
class Endpoint:
    """Where a server takes connections. With an address, the load goes over TCP."""

    socket: str
    address: Optional[str] = None
    port: Optional[int] = None


@dataclass(frozen=True)
class LoadHost:
    """Where the agent listens that runs the generator on another host."""

    name: str
    address: str
    port: int
    server_address: str
    inputs: list[str] = field(default_factory=list)  # the files in INPUTS_FOLDER that the runs read


@dataclass(frozen=True)
class Client:
    """The generator's program, and how it connects."""

    path: str
    version: str
    account: str = field(metadata=when_absent("sbtest"))
    arguments: list[str]
    cpus: Optional[list[int]]
    tls: bool
    answer_seconds: int
    load_host: Optional[LoadHost] = None
    verifies_tls: bool = False  # by TRUSTED_FILE, and shows no certificate of its own


@dataclass(frozen=True)
class Script:
    name: str
    options: dict[str, str]
    files: dict[str, str]
    # For a user's script only: options that it gets if it declares them.
    offered: Optional[dict[str, object]]


@dataclass(frozen=True)
class Dump:
    name: str  # for messages
    path: str
    sha256: str
    clock: int = 0  # what NOW() gives while it loads, so that every build gets the same rows


@dataclass(frozen=True)
class Schema:
    """A database that the generator loads, unless it comes from a dump."""

    name: str
    rows: dict[str, int]  # by table; empty for a user's own schema
    script: Script
    arguments: list[str]
    dump: Optional[Dump] = None

    def has_table(self, name: str) -> bool:
        """`name` is schema.table, which lower_case_table_names may have put in lower case."""
        return name.startswith((f"{self.name}.", f"{self.name.lower()}."))


@dataclass(frozen=True)
class Turn:
    """Time goes in cycles of one slice for each server, and a load sends statements only in its own."""

    servers: int
    slice_seconds: float
    places: list[int]  # its slice in each cycle, counted from 0; the list repeats
    threads: int  # of all the loads
    ready_file: str  # each thread adds a byte once it has connected


@dataclass(frozen=True)
class Run:
    """It lasts for `seconds` or for `events`; the other is 0."""

    script: str
    arguments: list[str]
    seconds: int
    events: int
    deadline: Optional[float]
    idle_deadline: Optional[float]
    turn: Optional[Turn] = None  # the runner adds it, and then `seconds` includes the pauses

    def with_option(self, name: str, value: object) -> Run:
        """In place of the value that it has."""
        start = f"--{name}="
        return replace(
            self, arguments=[f"{start}{value}" if a.startswith(start) else a for a in self.arguments]
        )

    def reseeded(self, number: int) -> Run:
        """Another run with the same keys would find their pages in the pool."""
        seed = next(int(a.partition("=")[2]) for a in self.arguments if a.startswith("--rand-seed="))
        return self.with_option("rand-seed", (seed + number - 1) % (2**31 - 1) + 1)


@dataclass(frozen=True)
class Ran:
    threads_ended_early: int
    load_host: Optional[LoadHostUsage] = None
    link: Optional[Link] = None
    awake: Optional[Awake] = None


class Watcher:
    """Told of a run's progress. `tick` returns the seconds until it wants the next one."""

    def waited(self) -> None:
        """Each second until the run has begun."""

    def began(self, pid: int | None) -> None:
        """`pid` is the generator's, if that runs on this host."""

    def tick(self) -> float:
        return 1.0

    def ended(self) -> None:
        pass


class Generator(Protocol):
    """Each method raises a HostError if the program fails or passes its deadline."""

    def log_in(self, schema: str) -> str:
        """Connect as the benchmark will. Returns that connection's TLS cipher, empty if it has none."""

    def prepare(self, schema: Schema, parallel_threads: int, log: Path, seconds: float) -> None:
        """Load the schema. A user's script that can use several threads gets `parallel_threads`."""

    def run(self, script: Script, run: Run, log: Path, watcher: Watcher) -> Ran:
        """Make the load."""
