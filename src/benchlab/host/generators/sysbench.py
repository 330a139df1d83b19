"""Runs sysbench under a deadline."""

from __future__ import annotations

import os
import re
import resource
import select
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import psutil

from .. import processes
from ..lab import HostError, Lab
from ..records.generator import Client, Generator, Ran, Run, Schema, Script, Turn, Watcher
from ..records.running import TRUSTED_FILE
from ..runner.failures import KilledError, MeasurementError, halt_if_disk_full
from ..runner.slices import turn_script
from ..server.tls import OPENSSL_FILE
from . import scripts
from .sysbench_output import Output

ROLE = "sysbench"
# From 3.4 on, MariaDB's client library otherwise insists on TLS with a certificate that it trusts.
_ENVIRONMENT = {"MARIADB_TLS_DISABLE_PEER_VERIFICATION": "1"}
_LONGEST_LINE = 248
_WRAPPER = "benchlab_wrapper.lua"
_PROBE_LUA = """
sysbench.cmdline.commands = {probe = {function()
   local name, cipher = sysbench.sql.driver():connect():query_row("SHOW STATUS LIKE 'Ssl_cipher'")
   print("cipher=" .. (cipher or ""))
end}}
"""
_PROBE = Script("benchlab_probe.lua", {}, {"benchlab_probe.lua": _PROBE_LUA}, None)


def client_cpu(running: int | None) -> list[float]:
    """The user and system seconds of this process's reaped children, and of one that is still running."""
    reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
    user, system, *_ = psutil.Process(running).cpu_times() if running else (0, 0)
    return [reaped.ru_utime + user, reaped.ru_stime + system]


class Sysbench(Generator):
    def __init__(self, lab: Lab, client: Client, password: str = "") -> None:
        self.lab = lab
        self.client = client
        self._password = password

    def _credentials(self) -> list[str]:
        """In a file, since every user of the host can read a command line."""
        if not self._password:
            return []
        file = self.lab.run / "sysbench.cnf"
        # Its reader knows both quotes, but no escape.
        quote = "'" if '"' in self._password else '"'
        line = f"mysql-password={quote}{self._password}{quote}\n".encode()
        if quote in self._password or line.count(b"\n") > 1 or len(line) > _LONGEST_LINE:
            raise HostError("sysbench takes no password with both kinds of quote, or of over 230 characters")
        self.lab.write_for_server_user(file, line)
        return [f"--config-file={file}"]

    def _lay_out(self, files: dict[str, str]) -> Path:
        folder = scripts.lay_out(self.lab.run / "client", files)
        if self.client.tls:
            # sysbench 1.0 looks for these names in its working folder.
            trusted = TRUSTED_FILE if self.client.verifies_tls else "tls-cert.pem"
            links = {"cacert": trusted, "client-cert": "tls-cert.pem", "client-key": "tls-key.pem"}
            for name, target in links.items():
                (folder / f"{name}.pem").symlink_to(self.lab.run / target)
        return folder

    def describe(self, script: Script, verb: str) -> scripts.Description:
        """What the script defines when sysbench loads it for that command."""
        return scripts.Description.parse(self._ask(replace(script, options={}), [verb], scripts.DESCRIBE))

    def _ask(self, script: Script, arguments: list[str], wrapper: str | None = None) -> str:
        log = self.lab.scratch / "sysbench.log"
        log.unlink(missing_ok=True)
        self._run(script, wrapper, arguments, log, self.client.answer_seconds, None, Watcher())
        return log.read_text(errors="replace")

    def prepare(self, schema: Schema, parallel_threads: int, log: Path, seconds: float) -> None:
        *general, verb = schema.arguments
        if schema.script.offered and self.describe(schema.script, verb).prepares_in_parallel:
            # sysbench takes the last of a repeated option.
            general.append(f"--threads={parallel_threads}")
        self._run(*self._wrapped(schema.script, verb), [*general, verb], log, seconds, None, Watcher())

    def run(self, script: Script, run: Run, log: Path, watcher: Watcher) -> Ran:
        *general, verb = run.arguments
        script, wrapper = self._wrapped(script, verb)
        if run.turn:
            wrapper = (wrapper or scripts.LOAD) + turn_script.TAKE_TURNS
            general.append(f"--time={run.seconds}")
        output = self._run(
            script, wrapper, [*general, verb], log, run.deadline, run.idle_deadline, watcher, run.turn
        )
        return Ran(output.threads_ended_early, awake=output.awake if run.turn else None)

    def _wrapped(self, script: Script, verb: str) -> tuple[Script, str | None]:
        wrapper = None
        if script.offered:
            # A user's script gets only the options that it declares, since sysbench refuses any other.
            declared = self.describe(script, verb).options
            offered = {name: str(value) for name, value in script.offered.items() if name in declared}
            script, wrapper = replace(script, options={**offered, **script.options}), scripts.RUN
        return script, wrapper

    def _run(
        self,
        script: Script,
        wrapper: str | None,
        arguments: list[str],
        log: Path,
        seconds: float | None,
        idle_seconds: float | None,
        watcher: Watcher,
        turn: Turn | None = None,
    ) -> Output:
        folder = self._lay_out({**script.files, **({_WRAPPER: wrapper} if wrapper else {})})
        *general, verb = arguments
        options = [f"--{name}={value}" for name, value in script.options.items()]
        name = f"./{script.name}" if script.name in script.files else script.name
        entry = f"./{_WRAPPER}" if wrapper else name
        command = [
            self.client.path,
            entry,
            *self._credentials(),
            *self.client.arguments,
            *general,
            *options,
            verb,
        ]
        turns = turn_script.environment(turn) if turn else {}
        tls = {"OPENSSL_CONF": str(self.lab.run / OPENSSL_FILE)} if self.client.verifies_tls else _ENVIRONMENT
        with log.open("ab", buffering=0) as file:
            process = processes.spawn(
                self.lab,
                ROLE,
                command,
                env={**tls, scripts.SCRIPT_VARIABLE: name, **turns},
                cpus=self.client.cpus,
                cwd=folder,
                stdout=subprocess.PIPE,
            )
            try:
                output = self._follow(process, file, seconds, idle_seconds, watcher)
            finally:
                processes.end(self.lab, ROLE)
                process.wait()
                assert process.stdout
                process.stdout.close()
        # A prepare on several threads exits 0 after a FATAL.
        if process.returncode or output.fatal:
            code = process.returncode
            how = f"was ended by signal {-code}" if code < 0 else f"failed (exit status {code})"
            kind = KilledError if -code in (signal.SIGKILL, signal.SIGTERM) else MeasurementError
            raise kind("failed", f"sysbench {how}: {output.words()}")
        return output

    def _follow(
        self,
        process: subprocess.Popen[bytes],
        log: BinaryIO,
        seconds: float | None,
        idle_seconds: float | None,
        watcher: Watcher,
    ) -> Output:
        assert process.stdout
        output, started = Output(), time.monotonic()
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
                if not watching:
                    watcher.waited()
                next_tick = now + (watcher.tick() if watching else 1)
            if seconds and now - started > seconds:
                raise MeasurementError(
                    "timeout", f"sysbench did not end within {seconds:.0f} s: {output.words()}"
                )
            if idle_seconds and now - output.last_progress > idle_seconds:
                raise MeasurementError(
                    "timeout", f"sysbench finished no event for {idle_seconds:.0f} s: {output.words()}"
                )
        processes.wait_for_exit(self.lab, ROLE, self.client.answer_seconds)
        if watching:
            watcher.ended()
        return output

    def log_in(self, schema: str) -> str:
        said = self._ask(_PROBE, [f"--mysql-db={schema}", "probe"])
        cipher = re.search(r"^cipher=(.*)$", said, re.MULTILINE)
        if not cipher:
            raise MeasurementError("failed", f"sysbench could not log in: {said.strip()[-300:]}")
        return cipher[1]
