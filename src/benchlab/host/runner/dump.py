"""Streams a dump into the server, as the benchmark's account, which can touch only its own databases."""

from __future__ import annotations

import time
from collections.abc import Collection
from pathlib import Path

import pymysql

from ...core import sql_files
from ..dump_file import LONGEST_STATEMENT, DumpFile, Statement
from ..generator import Dump
from ..lab import HostError
from . import account, tables
from .failures import halt_if_disk_full
from .server import Query, Server, quoted
from .server_errors import without_values


def load_dump(server: Server, dump: Dump, user: str, taken: Collection[str], seconds: float) -> list[str]:
    """Returns the databases that it made. Those in `taken` belong to other workloads."""
    path = Path(dump.path)
    if sql_files.sha256(path) != dump.sha256:
        raise HostError(f"{dump.name} changed after the study read it; run the command again")
    with server.session(seconds) as root:
        root("SET GLOBAL max_allowed_packet = %s, GLOBAL wait_timeout = 31536000", [2 * LONGEST_STATEMENT])
    databases: list[str] = []
    with server.session(seconds) as root, server.connect(user, seconds) as connection:
        try:
            with sql_files.opened(path) as file:
                next_look = 0.0
                for statement in DumpFile(file):
                    if statement.database not in databases and statement.needs_database:
                        _make_database(root, dump, statement, user, taken)
                        databases.append(statement.database)
                        if not statement.verb:
                            connection.select_db(statement.database)
                    _run(connection, dump, statement)
                    if time.monotonic() > next_look:
                        halt_if_disk_full(server.lab)
                        next_look = time.monotonic() + 1
        except sql_files.SqlFileError as error:
            raise HostError(f"{dump.name}: {error}") from error
        connection.commit()
    with server.session(seconds) as root:
        # InnoDB renews its statistics only in the background, and plans must not depend on how far it got.
        for table in tables.engines(root, databases):
            root(f"ANALYZE TABLE {tables.quoted_table(table)}")
    return databases


def _make_database(root: Query, dump: Dump, statement: Statement, user: str, taken: Collection[str]) -> None:
    name = statement.database
    if name in taken:
        raise HostError(f"{dump.name}:{statement.line}: another workload has a database named {name} too")
    # The dump's own CREATE DATABASE gives the character set.
    action = "DROP DATABASE IF EXISTS" if statement.verb == "CREATE" else "CREATE DATABASE IF NOT EXISTS"
    root(f"{action} {quoted(name)}")
    account.grant(root, user, name)


def _run(connection: pymysql.Connection[pymysql.cursors.Cursor], dump: Dump, statement: Statement) -> None:
    try:
        connection.query(statement.sql)
    except pymysql.MySQLError as error:
        said = without_values(error.args[0], str(error.args[-1]))
        raise HostError(f"{dump.name}:{statement.line}: error {said}") from None
