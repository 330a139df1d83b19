"""One mysqld. A study's runner and the mysql_server role start and prove it in the same way."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Optional, TypedDict

from ...core.options import Options
from ...core.parsing import when_absent
from .generator import Endpoint
from .installed import BuildFiles
from .questions import OptionCheck
from .running import RunningServer

# The data folder until it is whole.
NEW_DATA = "data.new"
# In mysqld's working folder. LD_PRELOAD splits at spaces and colons and expands $, and cannot quote them.
ALLOCATOR_LINK = "./mysqld-allocator.so"


class _Described(TypedDict, total=False):
    version: str | None


class Allocator(_Described):
    library: str
    env: dict[str, str]
    path: str | None  # None for glibc
    sha256: str | None
    problem: str | None


def glibc() -> Allocator:
    return {"library": "glibc", "env": {}, "path": None, "sha256": None, "problem": None}


class Settling(TypedDict, total=False):
    """How an old InnoDB differs, for the wait after writes."""

    transaction_id_base: int
    lacks: list[str]  # variables


@dataclass(frozen=True)
class ExpectedOption:
    """A line of my.cnf that is read back."""

    name: str
    value: Optional[str]
    least: Optional[int]  # for a limit that the lab sized, any value from this one up will do
    listed_in_help: bool
    may_be_adjusted: bool = False  # it is from the user's own file, and is not what the study compares


@dataclass(frozen=True)
class Instance:
    build: BuildFiles
    allocator: Allocator
    my_cnf: str  # its path
    options: Options  # all of my.cnf, the data folder and the socket included
    expected: list[ExpectedOption]
    engine: str
    settling: Settling = field(metadata=when_absent({}))
    cpus: Optional[list[int]]
    large_pages: bool
    thread_pool: bool
    answer_seconds: int
    start_seconds: int
    running: Optional[RunningServer] = None  # if the lab does not start it; `build` is then empty

    @property
    def command(self) -> list[str]:
        return [self.build["mysqld"], f"--defaults-file={self.my_cnf}"]

    @property
    def tool_environment(self) -> dict[str, str]:
        path = self.build["library_path"]
        return {"TMPDIR": self.tmpdir, **({"LD_LIBRARY_PATH": path} if path else {})}

    @property
    def tmpdir(self) -> str:
        """The lab's own, wherever the option tmpdir points."""
        return str(PurePosixPath(self.endpoint.socket).with_name("tmp"))

    def environment(self, malloc_lib: str | None) -> dict[str, str]:
        preload = ALLOCATOR_LINK if set(malloc_lib or "") & set(" :$") else malloc_lib
        return {
            **self.tool_environment,
            **self.allocator["env"],
            **({"LD_PRELOAD": preload} if preload else {}),
        }

    @property
    def endpoint(self) -> Endpoint:
        socket, options = str(self.options["socket"]), self.options
        if "skip_networking" in options:
            return Endpoint(socket)
        return Endpoint(socket, str(options["bind_address"]), int(str(options["port"])))


@dataclass(frozen=True)
class NamedInstance:
    """An instance of the mysql_server role, which has a data folder of its own."""

    flavor: str
    server: Instance
    initialise: list[str]  # makes the data folder under the name NEW_DATA
    upgrade: Optional[list[str]]
    dataset: Optional[str]  # the key of a data set to copy instead
    option_check: OptionCheck
