"""One piece of software that a study needs, as the control node describes it to the host."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..lab import Json, Lab


@dataclass(frozen=True)
class Artifact:
    kind: str  # build, allocator or sysbench
    name: str  # the user's name for it
    product: str  # a server's flavor, an allocator's library, or sysbench
    version: str | None = None  # what it must report
    path: str | None = None  # the user's own copy on the host
    folder: str | None = None  # the lab's copy, named for what it is
    fetch: Json | None = None  # how the control node comes by its archive
    unpacked_packages: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    toolchain: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # the user's arguments for cmake or configure
    libraries: dict[str, str] = field(default_factory=dict)
    is_profiled: bool = False

    @property
    def label(self) -> str:
        return "sysbench" if self.kind == "sysbench" else f"{self.kind} {self.name}"

    def home(self, lab: Lab) -> Path:
        """Where it is once installed. The lab's copy appears there whole or not at all."""
        if self.path:
            return Path(self.path)
        return {"build": lab.builds, "allocator": lab.allocators, "sysbench": lab.tools}[self.kind] / str(
            self.folder
        )
