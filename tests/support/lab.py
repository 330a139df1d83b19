"""Drives the real command against real servers, as a user would."""

import contextlib
import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import yaml
from filelock import FileLock

from benchlab.results.reader import read_study

MYSQL = {"flavor": "mysql", "version": "8.4.2", "source": "conda"}
MARIADB = {"flavor": "mariadb", "source": "distro"}
# Tests that keep these share their data sets.
SMALL = {"dataset": {"tables": 2, "rows": 2000}, "warmup": 0, "duration": 1, "rounds": 1}
# The machine has one pool of huge pages, so workers take turns with it.
HUGE_PAGES = FileLock(Path(tempfile.gettempdir(), f"benchlab-test-huge-pages-{os.getuid()}.lock"))
BESIDE_OTHER_WORKERS = {"benchlab_share_host": True}
COMMAND = [sys.executable, "-m", "benchlab"]


def benchlab(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def export(folder):
    done = benchlab("export", folder)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def write_matrix(folder, matrix):
    """`matrix` over SMALL; a key set to None is left out."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "matrix.yml"
    content = {key: value for key, value in {**SMALL, **matrix}.items() if value is not None}
    file.write_text(yaml.safe_dump(content, sort_keys=False))
    return file


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


@dataclass
class Run:
    returncode: int
    output: str  # both streams
    folder: Path

    @property
    def rows(self):
        return export(self.folder)

    @property
    def measurements(self):
        return read_study(self.folder).measurements


@dataclass
class Lab:
    """localhost, with its own benchlab_root."""

    root: Path
    inventory: Path

    @classmethod
    def at(cls, folder):
        """`folder` must be one that the server's user may enter."""
        inventory, root = folder / "inventory.yml", folder / "root"
        host = {"ansible_connection": "local", "benchlab_root": str(root), **BESIDE_OTHER_WORKERS}
        inventory.write_text(yaml.safe_dump({"all": {"hosts": {"localhost": host}}}))
        return cls(root, inventory)

    def command(self, name, *arguments):
        return benchlab(name, "-i", self.inventory, *arguments)

    def _run_arguments(self, folder, matrix):
        file = write_matrix(folder, matrix) if isinstance(matrix, dict) else matrix
        return ["run", "-i", self.inventory, file, "--out", folder / "results"]

    def run(self, folder, matrix, *arguments):
        """`matrix` is a mapping for write_matrix, or a file. The results go to folder/results."""
        done = benchlab(*self._run_arguments(folder, matrix), *arguments)
        return Run(done.returncode, done.stdout + done.stderr, folder / "results")

    def launch(self, folder, matrix, *arguments):
        """As `run`, but returns the process at once. It has its own process group."""
        command = [*COMMAND, *map(str, [*self._run_arguments(folder, matrix), *arguments])]
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
        )

    def processes(self):
        """Every live process that works under the root, found without the lab's own records."""
        found = []
        for process in psutil.process_iter(["cwd", "status"]):
            inside = Path(process.info["cwd"] or "/").is_relative_to(self.root)
            if inside and process.info["status"] != psutil.STATUS_ZOMBIE and process.pid != os.getpid():
                found.append(process)
        return found

    def _find(self, *words):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                if all(word in " ".join(process.cmdline()) for word in words):
                    return process
        return None

    def server(self):
        return wait_until(lambda: self._find("--defaults-file="))

    def client(self, *words):
        """Waits for a sysbench whose command line has these words."""
        return wait_until(lambda: self._find("sysbench", *words))

    def measuring(self, *words):
        """Waits until a measured run's threads have started."""

        def started():
            client = self._find("sysbench", "--histogram", *words)
            with contextlib.suppress(OSError):
                logs = self.root.glob("outbox/*/*/*/*/cells/.unfinished/sysbench.log")
                return any("Threads started" in log.read_text() for log in logs) and client
            return None

        return wait_until(started)
