"""A server that the lab did not start. None of these holds its password."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from .generator import Dump

# The value of an axis that the matrix leaves to such a server.
AS_FOUND = "as found"
# The table by which the lab knows a database for its own.
MARKER = "benchlab_marker"
# In the folder `run`.
TRUSTED_FILE = "server-ca.pem"


@dataclass(frozen=True)
class Login:
    name: str  # under `servers`
    socket: Optional[str]
    address: Optional[str]
    port: int
    user: str
    password_from: Optional[str]  # "$NAME" of the environment, or the name of an Ansible variable
    database: str
    tls: bool
    trusted: Optional[str]  # certificates, in place of the system's

    @property
    def place(self) -> str:
        return self.socket or f"{self.address}, port {self.port}"


@dataclass(frozen=True)
class RunningServer:
    login: Login
    set_globals: bool
    migration: Optional[Dump]
    # The dump's database, and its tables, views and routines, in lower case. Its name is taken off them.
    dumped_as: str
    dumped_objects: list[str]
    may_make: list[str]  # patterns of the names that its workloads add
