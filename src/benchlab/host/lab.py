"""The folders under benchlab_root, and who owns them."""

from __future__ import annotations

import copy
import os
import pwd
from pathlib import Path

SYSTEM_USER = "benchlab"


class HostError(Exception):
    """A failure whose message tells the user its cause."""


def working_copy_name(number: int) -> str:
    return "work" if number == 1 else f"work{number}"


class Lab:
    def __init__(self, root: str, check_mode: bool = False, caller: str = "") -> None:
        self.check_mode = check_mode
        # The run that is calling, as its lock describes it. Empty for any other caller.
        self.caller = caller
        # Of running servers, by where each comes from. They are never written to a job or a result.
        self.passwords: dict[str, str] = {}
        default = "/var/lib/benchlab" if os.geteuid() == 0 else "~/.local/share/benchlab"
        self.root = Path(root or default).expanduser()
        if not self.root.is_absolute():
            raise HostError(f"benchlab_root must be an absolute path, not {root!r}")
        self.marker = self.root / ".benchlab"
        self.builds = self.root / "builds"
        self.allocators = self.root / "allocators"
        self.tools = self.root / "tools"
        self.scratch = self.root / "scratch"
        self.datasets = self.root / "datasets"
        self.instances = self.root / "instances"
        self.pending_results = self.root / "outbox"
        self.state = self.root / "state"
        self.lock_file = self.state / "lease.json"
        self.huge_pages_found = self.state / "huge_pages.json"
        # With its self-signed certificate. The role benchmark puts it on a server's host and its load host.
        self.agent_key = self.state / "agent.pem"
        self.run = self.root / "run"
        self.conf = self.root / "conf"
        self.socket = self.run / "mysqld.sock"
        self.working_copy = working_copy_name(1)
        self.role_prefix = ""

    def for_server(self, number: int, working_copy: int) -> Lab:
        """For one of several servers that are up together. Each has its own files and processes."""
        own = copy.copy(self)
        own.run, own.scratch = self.run / str(number), self.scratch / str(number)
        own.socket = own.run / self.socket.name
        own.working_copy, own.role_prefix = working_copy_name(working_copy), f"{number}-"
        return own

    @property
    def server_user(self) -> pwd.struct_passwd:
        """Whom mysqld and sysbench run as: the SSH user, but never root."""
        return pwd.getpwnam(SYSTEM_USER) if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())

    def write_for_server_user(self, path: Path, content: bytes) -> None:
        """A new file that no other user may read."""
        path.unlink(missing_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            os.fchown(file.fileno(), self.server_user.pw_uid, self.server_user.pw_gid)
            file.write(content)
