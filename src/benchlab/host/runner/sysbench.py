"""Runs sysbench under a deadline."""

from __future__ import annotations

import collections
import os
import re
import select
import shutil
import subprocess
import time
from pathlib import Path
from typing import BinaryIO

from .. import processes
from ..lab import HostError, Json, Lab
from .trouble import TroubleError, halt_if_disk_full

ROLE = "sysbench"
# From 3.4 on, MariaDB's client library otherwise insists on TLS with a certificate that it trusts.
_ENVIRONMENT = {"MARIADB_TLS_DISABLE_PEER_VERIFICATION": "1"}
_PROBE = {
    "name": "benchlab_probe.lua",
    "options": {},
    "files": {
        "benchlab_probe.lua": """
sysbench.cmdline.commands = {probe = {function()
   local name, cipher = sysbench.sql.driver():connect():query_row("SHOW STATUS LIKE 'Ssl_cipher'")
   print("cipher=" .. (cipher or ""))
end}}
"""
    },
}
_HINTS = {
    r"failed to initialize within": "sysbench allows 30 s to connect; check back_log and net.core.somaxconn",
    r"error(:| =)? 1461": "raise max_prepared_stmt_count",
    r"error(:| =)? 1040": "raise max_connections",
    r"error(:| =)? (2059|1251|2061|1524)|Authentication plugin": (
        "sysbench's client library lacks the account's authentication plugin; "
        "build sysbench against a newer one"
    ),
    r"event queue is full": "the server cannot keep up with client.rate",
}


class Watcher:
    """Told of a run's progress. `tick` returns the seconds until it wants the next one."""

    def began(self, pid: int) -> None:
        pass

    def tick(self) -> float:
        return 1.0

    def ended(self) -> None:
        pass


class _Output:
    """Notes what the deadline and the verdict need, as the lines go by."""

    def __init__(self) -> None:
        self.began = False
        self.last_progress = time.monotonic()
        self.fatal: dict[str, None] = {}
        self.tail: collections.deque[str] = collections.deque(maxlen=3)
        self._unfinished = b""

    def take(self, chunk: bytes) -> None:
        *lines, unfinished = (self._unfinished + chunk).split(b"\n")
        self._unfinished = unfinished[-1000:]
        for line in filter(None, (raw.decode(errors="replace").strip()[:300] for raw in lines)):
            self.tail.append(line)
            self.began = self.began or line == "Threads started!"
            if line == "Threads started!" or re.match(r"\[ *\d+s \].* [te]ps: (?!0\.00 )", line):
                self.last_progress = time.monotonic()
            elif re.search(r"FATAL|PANIC", line) and len(self.fatal) < 3:
                self.fatal[line] = None

    def words(self) -> str:
        said = " | ".join(self.fatal or self.tail) or "nothing"
        return said + "".join(f" ({hint})" for pattern, hint in _HINTS.items() if re.search(pattern, said))


class Sysbench:
    """`client` is that part of a job."""

    def __init__(self, lab: Lab, client: Json) -> None:
        self.lab = lab
        self.client = client
        self.folder = lab.run / "client"

    def _lay_out(self, script: Json) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self.folder.mkdir()
        for name, text in script["files"].items():
            (self.folder / name).write_text(text, encoding="utf-8")
        if self.client["tls"]:
            # sysbench 1.0 looks for these names in its working folder.
            for name, target in (("cacert", "cert"), ("client-cert", "cert"), ("client-key", "key")):
                (self.folder / f"{name}.pem").symlink_to(self.lab.run / f"tls-{target}.pem")

    def _declared(self, script: Json) -> dict[str, str]:
        """Those of the options on offer that a user's script declares; sysbench refuses any other."""
        if not script.get("offered"):
            return {}
        usage = self._ask({**script, "offered": None, "options": {}}, ["help"])
        names = {name.replace("-", "_") for name in re.findall(r"^ +--([\w-]+)", usage, re.MULTILINE)}
        return {name: value for name, value in script["offered"].items() if name in names}

    def _ask(self, script: Json, arguments: list[str]) -> str:
        log = self.lab.scratch / "sysbench.log"
        log.unlink(missing_ok=True)
        self.run(
            script, arguments, log, seconds=self.client["answer_seconds"], may_fail=arguments == ["help"]
        )
        return log.read_text(errors="replace")

    def run(
        self,
        script: Json,
        arguments: list[str],
        log: Path,
        *,
        seconds: float | None = None,
        idle_seconds: float | None = None,
        watcher: Watcher | None = None,
        may_fail: bool = False,
    ) -> None:
        """Raises TroubleError unless it ends well, within `seconds`, and is never idle for `idle_seconds`."""
        declared = self._declared(script)
        self._lay_out(script)
        *general, verb = arguments
        options = [f"--{name}={value}" for name, value in {**declared, **script["options"]}.items()]
        name = f"./{script['name']}" if script["name"] in script["files"] else script["name"]
        command = [self.client["path"], name, *self.client["arguments"], *general, *options, verb]
        with log.open("ab", buffering=0) as file:
            process = processes.spawn(
                self.lab,
                ROLE,
                command,
                env=_ENVIRONMENT,
                cpus=self.client["cpus"],
                cwd=self.folder,
                stdout=subprocess.PIPE,
            )
            try:
                output = self._follow(process, file, seconds, idle_seconds, watcher or Watcher())
            finally:
                processes.end(self.lab, ROLE)
                process.wait()
                assert process.stdout
                process.stdout.close()
        # A prepare on several threads exits 0 after a FATAL.
        if (process.returncode or output.fatal) and not may_fail:
            code = process.returncode
            how = f"was ended by signal {-code}" if code < 0 else f"failed (exit status {code})"
            raise TroubleError("failed", f"sysbench {how}: {output.words()}")

    def _follow(
        self,
        process: subprocess.Popen[bytes],
        log: BinaryIO,
        seconds: float | None,
        idle_seconds: float | None,
        watcher: Watcher,
    ) -> _Output:
        assert process.stdout
        output, started = _Output(), time.monotonic()
        next_tick, watching = started + 1, False
        while True:
            if select.select([process.stdout], [], [], max(0, next_tick - time.monotonic()))[0]:
                chunk = os.read(process.stdout.fileno(), 65536)
                if not chunk:
                    break
                log.write(chunk)
                output.take(chunk)
                if output.began and not watching:
                    watcher.began(process.pid)
                    next_tick, watching = 0, True
            now = time.monotonic()
            if now >= next_tick:
                halt_if_disk_full(self.lab)
                next_tick = now + (watcher.tick() if watching else 1)
            if seconds and now - started > seconds:
                raise TroubleError(
                    "timeout", f"sysbench did not end within {seconds:.0f} s: {output.words()}"
                )
            if idle_seconds and now - output.last_progress > idle_seconds:
                raise TroubleError(
                    "timeout", f"sysbench finished no event for {idle_seconds:.0f} s: {output.words()}"
                )
        processes.wait_for_exit(self.lab, ROLE, self.client["answer_seconds"])
        if watching:
            watcher.ended()
        return output

    def log_in(self, schema: str) -> str:
        """Connect as the benchmark will. Returns that connection's TLS cipher, empty if it has none."""
        said = self._ask(_PROBE, [f"--mysql-db={schema}", "probe"])
        cipher = re.search(r"^cipher=(.*)$", said, re.MULTILINE)
        if not cipher:
            raise HostError(f"sysbench could not log in: {said.strip()[-300:]}")
        return cipher[1]
