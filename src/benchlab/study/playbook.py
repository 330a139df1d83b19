"""Runs one of the lab's playbooks, keeps its whole log, and hands on its events."""

import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchlab.core.errors import BadInputError
from benchlab.core.paths import LAB, cache_folder
from benchlab.host.lab import Json

EVENT_MARK = "BENCHLAB_EVENT_MARK"
LIFELINE = "BENCHLAB_LIFELINE"


@dataclass(frozen=True)
class Ended:
    succeeded: bool
    log: Path
    errors: list[str]  # Ansible's own, such as a bad option


@dataclass(frozen=True)
class Ansible:
    inventories: Sequence[str]
    arguments: Sequence[str]  # whatever followed `--`

    def _command(self, playbook: str, *own: str) -> list[str]:
        inventories = [f"--inventory={each}" for each in self.inventories]
        path = str(LAB / "playbooks" / f"{playbook}.yml")
        return [sys.executable, "-P", "-m", "ansible", "playbook", path, *inventories, *own, *self.arguments]

    @cached_property
    def _environment(self) -> dict[str, str]:
        # Ansible takes a while to import, which commands that reach no host should not pay.
        from benchlab.study.ansible_settings import environment

        return {**environment(), "LC_ALL": "C.UTF-8", "PYTHONUNBUFFERED": "1"}

    @cached_property
    def hosts(self) -> list[str]:
        """Those that a playbook would run on. Touches none of them."""
        if not self.inventories and not self.arguments:
            return ["localhost"]
        for each in self.inventories:
            if "," not in each and not Path(each).exists():
                raise BadInputError(f"{each}: no such inventory; to name one host, add a comma: -i {each},")
        listed = subprocess.run(
            self._command("status", "--list-hosts"),
            env=self._environment,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        hosts = re.findall(r"^      (\S.*)$", listed.stdout, re.MULTILINE)
        if listed.returncode or not hosts:
            where = ", ".join(self.inventories) or "the inventory"
            said = re.findall(
                r"^(?:\[(?:ERROR|WARNING)\]:|ERROR:|\S+: error:|Origin:) .*", listed.stderr, re.MULTILINE
            )
            is_empty = not listed.returncode or re.search("host pattern|parse|no hosts", listed.stderr)
            problem = (
                f"{where} matches no host; list one under `all: hosts:`"
                if is_empty
                else f"Ansible cannot list the hosts of {where}:"
            )
            raise BadInputError("\n".join([problem, *dict.fromkeys(said)]))
        return hosts

    def run(self, playbook: str, variables: Mapping[str, object], on_event: Callable[[Json], None]) -> Ended:
        forks = f"--forks={max(5, len(self.hosts))}"
        log = cache_folder() / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{playbook}-{os.getpid()}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        mark, errors = secrets.token_hex(8), []
        with (
            _variables_file(variables) as file,
            log.open("w", encoding="utf-8", buffering=1) as kept,
            self._process(self._command(playbook, forks, f"--extra-vars=@{file}"), mark) as process,
        ):
            for line in process.stdout or ():
                if line.startswith(mark):
                    on_event(json.loads(line.removeprefix(mark)))
                elif line.strip():
                    kept.write(line)
                    if line.startswith("[WARNING]: "):
                        on_event({"kind": "warning", "content": line.removeprefix("[WARNING]: ").strip()})
                    elif line.startswith(("[ERROR]: ", "ERROR: ")):
                        errors.append(line.partition(": ")[2].strip())
        return Ended(process.returncode == 0, log, errors)

    @contextmanager
    def _process(self, command: list[str], mark: str) -> Iterator["subprocess.Popen[str]"]:
        watched, held = os.pipe()
        events = {EVENT_MARK: mark, LIFELINE: str(watched)}
        process = subprocess.Popen(
            command,
            env={**self._environment, **events},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[watched],
            encoding="utf-8",
            errors="replace",
        )
        try:
            yield process
            process.wait()
        finally:
            process.terminate()
            process.communicate()
            os.close(watched)
            os.close(held)


@contextmanager
def _variables_file(variables: Mapping[str, object]) -> Iterator[str]:
    """Marked unsafe, so that Ansible evaluates no `{{ }}` in a path or a `--set`."""
    with tempfile.NamedTemporaryFile("w", suffix=".yml", prefix="benchlab-", encoding="utf-8") as file:
        for name, value in variables.items():
            tag = "!unsafe " if isinstance(value, str | list) else ""
            file.write(f"{name}: {tag}{json.dumps(value, ensure_ascii=False)}\n")
        file.write("" if variables else "{}")
        file.flush()
        yield file.name
