"""A provisioned host, as the plan needs to know it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from benchlab.host.installed import InstalledAllocator, InstalledBuild, InstalledSysbench
from benchlab.host.lab import Json


@dataclass(frozen=True)
class Host:
    name: str
    root: str
    port: int
    facts: Json
    builds: dict[str, InstalledBuild]
    allocators: dict[str, InstalledAllocator]
    sysbench: InstalledSysbench

    def path(self, *parts: str) -> str:
        return str(PurePosixPath(self.root, *parts))

    @property
    def socket(self) -> str:
        return self.path("run", "mysqld.sock")
