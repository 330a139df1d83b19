"""A mysqld that the lab launches and stops."""

from __future__ import annotations

import configparser
import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pymysql

from .. import processes
from ..data import folders
from ..instances.instance_folder import MYSQLD
from ..lab import HostError, Lab
from ..records.instance import ALLOCATOR_LINK, Instance
from ..runner.failures import WOULD_NOT_START, MeasurementError
from .error_log import ErrorLog
from .server import ACCESS_DENIED, Connection, Server

_SECONDS_TO_CRASH = 10


def _oom_kills() -> int:
    return int(
        dict(line.split() for line in Path("/proc/vmstat").read_text().splitlines()).get("oom_kill", 0)
    )


def _malloc_lib(my_cnf: Path) -> str | None:
    parser = configparser.RawConfigParser(allow_no_value=True, strict=False, delimiters=("=",))
    parser.read(my_cnf, encoding="utf-8")
    value = parser.get("mysqld_safe", "malloc-lib", fallback="")
    return (json.loads(value) if value.startswith('"') else value) or None


class Mysqld:
    def __init__(
        self, lab: Lab, instance: Instance, log_file: Path, password: str = "", has_own_data: bool = False
    ) -> None:
        self.lab = lab
        self.instance = instance
        self.connection = Connection(lab.socket, instance.answer_seconds, password)
        self.server = Server(lab, instance, self.connection, self)
        self.log = ErrorLog(log_file, whole=True, has_values=has_own_data)
        self._process: subprocess.Popen[bytes] | None = None
        self.is_starting = False
        self._oom_kills_before = _oom_kills()

    @property
    def pid(self) -> int:
        """From the pid file, since the build's mysqld may be a wrapper."""
        return int((self.lab.run / "mysqld.pid").read_text())

    @property
    def is_running(self) -> bool:
        return processes.running(self.lab, MYSQLD) is not None

    def complaints(self) -> list[str]:
        return self.log.complaints()

    def empty_tmpdir(self) -> None:
        folder, user = Path(self.instance.tmpdir), self.lab.server_user
        folders.remove(folder)
        folder.mkdir()
        os.chown(folder, user.pw_uid, user.pw_gid)

    def link_allocator(self) -> dict[str, str]:
        """Returns mysqld's environment, and makes the link that this may name."""
        library, link = _malloc_lib(Path(self.instance.my_cnf)), self.lab.run / ALLOCATOR_LINK
        environment = self.instance.environment(library)
        if library and environment["LD_PRELOAD"] == ALLOCATOR_LINK:
            link.unlink(missing_ok=True)
            link.symlink_to(library)
        return environment

    def run_tool(self, purpose: str, command: list[str]) -> None:
        """One of the build's own programs, such as that which initialises a data folder."""
        log, password = self.log.from_now(), self.connection.root_password
        env = {**self.instance.tool_environment, **({"MYSQL_PWD": password} if password else {})}
        with log.path.open("ab") as file:
            tool = processes.spawn(self.lab, "tool", command, env=env, stdout=file)
        try:
            if tool.wait(self.instance.start_seconds):
                raise HostError(f"could not {purpose}: {log.telling_line()}")
        except subprocess.TimeoutExpired as error:
            raise HostError(f"could not {purpose} within {error.timeout:.0f} s") from error

    def launch(self, is_expendable: bool = True) -> None:
        self.is_starting = True
        processes.end_children(self.lab)
        for leftover in self.lab.run.glob("mysqld*"):
            leftover.unlink()
        self.empty_tmpdir()
        self.log = self.log.from_now()
        env = self.link_allocator()
        with self.log.path.open("ab") as log:
            self._process = processes.spawn(
                self.lab, MYSQLD, self.instance.command, env=env, cpus=self.instance.cpus, stdout=log
            )
        # When memory runs out, the kernel must pick mysqld, not sshd or the runner.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            if is_expendable:
                Path(f"/proc/{self._process.pid}/oom_score_adj").write_text("1000")
        self.await_connections()
        self.is_starting = False

    def await_connections(self) -> None:
        deadline = time.monotonic() + self.instance.start_seconds
        refusal = "it made no socket"
        while self.is_running:
            if self.lab.socket.exists():
                try:
                    with self.connection.session():
                        return
                except pymysql.MySQLError as error:
                    if error.args[0] in ACCESS_DENIED:
                        raise MeasurementError(
                            "failed", f"mysqld refused the login: {error.args[-1]}"
                        ) from error
                    refusal = str(error)
            if time.monotonic() > deadline:
                waited = self.instance.start_seconds
                raise MeasurementError("timeout", f"mysqld took no connection within {waited} s: {refusal}")
            time.sleep(0.03)
        death = self._death()
        if death.status == "oom":
            raise death
        raise MeasurementError("failed", f"{WOULD_NOT_START}: {self.log.telling_line()}")

    def diagnose(self, error: Exception) -> MeasurementError:
        """What really happened: a client's error may only be the echo of the server's death."""
        # A client that ignores errors tries to reconnect to a dead server until its deadline.
        if isinstance(error, MeasurementError) and error.status == "timeout" and not self.is_running:
            return self._death()
        if isinstance(error, MeasurementError) and (error.status != "failed" or self.is_starting):
            return error
        if not self.connection.answers():
            if processes.wait_for_exit(self.lab, MYSQLD, _SECONDS_TO_CRASH):
                return self._death()
            return MeasurementError("timeout", f"mysqld stopped answering ({error})")
        return error if isinstance(error, MeasurementError) else MeasurementError("failed", str(error))

    def _death(self) -> MeasurementError:
        code = self._process.wait() if self._process else None
        if code in (-signal.SIGKILL, None) and _oom_kills() > self._oom_kills_before:
            return MeasurementError("oom", "the kernel killed mysqld for lack of memory")
        if code is None:
            how = "died"
        else:
            how = (
                f"was ended by signal {-code} ({signal.Signals(-code).name})"
                if code < 0
                else f"exited with {code}"
            )
        return MeasurementError("crashed", f"mysqld {how}. Its log ends: {self.log.last_words()}")

    def shut_down(self, seconds: float) -> None:
        """Stop cleanly, so that the data can be used again."""
        os.kill(self.pid, signal.SIGTERM)
        if not processes.wait_for_exit(self.lab, MYSQLD, seconds):
            raise HostError(f"mysqld did not shut down within {seconds:.0f} s")
        if (self._process and self._process.wait()) or (self.lab.run / "mysqld.pid").exists():
            raise HostError(f"mysqld did not shut down cleanly: {self.log.last_words()}")

    def kill(self) -> None:
        processes.end(self.lab, MYSQLD)
        if self._process:
            self._process.wait()
