"""A scratch lab on localhost."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchlab.results.model import Status
from benchlab.results.reader import read_study

COMMAND = [sys.executable, "-m", "benchlab"]
MYSQL = {"builds": {"mysql": {"flavor": "mysql", "version": "8.4.2", "source": "conda"}}}
TINY_DATA = {"tables": 2, "rows": 10_000}


def timed(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return time.monotonic() - began


class Bench:
    def __init__(self, folder: Path) -> None:
        # The server's user must be able to enter it.
        folder.chmod(0o755)
        self.folder, self.root = folder, folder / "root"
        self._inventory = folder / "hosts.ini"
        self._inventory.write_text(f"localhost ansible_connection=local benchlab_root={self.root}\n")

    def matrix(self, name: str, keys: dict[str, object]) -> Path:
        file = self.folder / f"{name}.yml"
        file.write_text(json.dumps({**MYSQL, "warmup": 0, **keys}))
        return file

    def command_line(self, *arguments: object) -> list[str]:
        return [*COMMAND, *map(str, arguments), f"--inventory={self._inventory}"]

    def command(self, *arguments: object, env: dict[str, str] | None = None) -> str:
        line = self.command_line(*arguments)
        done = subprocess.run(line, cwd=self.folder, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def run(self, name: str, keys: dict[str, object]) -> Path:
        self.command("run", self.matrix(name, keys))
        results = self.folder / "results" / name
        if {m.status for m in read_study(results).measurements} != {Status.OK}:
            sys.exit(f"{name}: not every measurement is ok")
        return results
