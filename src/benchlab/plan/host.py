"""A provisioned host, as the plan needs to know it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from benchlab.core.errors import LabError
from benchlab.host.installed import InstalledAllocator, InstalledBuild, InstalledSysbench
from benchlab.host.machine.facts import HostFacts


@dataclass(frozen=True)
class Host:
    name: str
    root: str
    port: int
    facts: HostFacts
    builds: dict[str, InstalledBuild]
    allocators: dict[str, InstalledAllocator]
    sysbench: InstalledSysbench

    def path(self, *parts: str) -> str:
        return str(PurePosixPath(self.root, *parts))

    def input(self, name: str) -> str:
        """Where an uploaded file goes. Only the server's user may enter `run`."""
        return self.path("run", "inputs", name)

    @property
    def cpu_count(self) -> int:
        if (count := self.facts["cpu_count"]) is None:
            raise LabError(f"{self.name} does not list its CPUs under /sys/devices/system/cpu")
        return count

    @property
    def socket(self) -> str:
        return self.path("run", "mysqld.sock")
