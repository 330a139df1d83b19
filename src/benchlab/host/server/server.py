"""A running server as a measurement sees it: a way to log in, and its process if that is on this host."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import pymysql

from ..lab import Lab
from ..records.instance import Instance
from .queries import Query

ACCESS_DENIED = (1045, 1698)
_LONGEST_CONNECT_SECONDS = 31_536_000  # PyMySQL's limit
_SECONDS_TO_ANSWER = 10
_SHUTTING_DOWN = 1053
# Newer PyMySQL tries TLS unless told not to. Before 1.0, as on EL9, it neither tries nor takes the argument.
_NO_TLS: dict[str, Any] = {"ssl_disabled": True} if int(pymysql.VERSION[0]) >= 1 else {}


@dataclass
class Connection:
    """How to log in: as root, or as the benchmark's account. On a running server, those are one."""

    socket: Path | None
    answer_seconds: float
    root_password: str = ""
    account_password: str = ""
    root: str = "root"
    options: dict[str, Any] = field(default_factory=dict)  # of PyMySQL, such as an address

    def open(self, user: str, seconds: float, **options: Any) -> pymysql.Connection[pymysql.cursors.Cursor]:
        return pymysql.connect(
            unix_socket=str(self.socket) if self.socket else None,
            user=user,
            password=(self.root_password if user == self.root else self.account_password).encode(),
            autocommit=True,
            charset="utf8mb4",
            connect_timeout=min(seconds, _LONGEST_CONNECT_SECONDS),
            read_timeout=seconds,
            **({} if "ssl" in self.options else _NO_TLS),
            **self.options,
            **options,
        )

    @contextlib.contextmanager
    def session(self, seconds: float | None = None) -> Iterator[Query]:
        """As root. Each statement has `seconds` to answer."""
        connection = self.open(self.root, seconds or self.answer_seconds)

        def query(sql: str, args: Any = None) -> list[tuple[Any, ...]]:
            with connection.cursor() as cursor:
                cursor.execute(sql, args)
                return list(cursor.fetchall())

        try:
            yield query
        finally:
            if connection.open:
                connection.close()

    def answers(self) -> bool:
        try:
            with self.session(min(self.answer_seconds, _SECONDS_TO_ANSWER)) as query:
                return bool(query("SELECT 1"))
        except pymysql.MySQLError as error:
            # A code below 2000 is the server's own, such as "too many connections".
            return bool(1000 <= error.args[0] < 2000 and error.args[0] != _SHUTTING_DOWN)


class Process(Protocol):
    @property
    def pid(self) -> int: ...

    def complaints(self) -> list[str]:
        """What it logged at start-up about things that it runs on without."""


@dataclass(frozen=True)
class Server:
    lab: Lab
    instance: Instance  # what was asked of it
    connection: Connection
    process: Process | None

    def session(self, seconds: float | None = None) -> contextlib.AbstractContextManager[Query]:
        return self.connection.session(seconds)
