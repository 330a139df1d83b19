"""Streams a dump or a migration into the server, as the benchmark's account, which has no other data."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import pymysql

from ...core import sql_files
from ..lab import HostError
from ..records.evidence import Migrated
from ..records.generator import Dump
from ..records.job import Migration
from ..runner.failures import halt_if_disk_full
from ..server import account
from ..server.queries import Query, quoted
from ..server.server import Server
from ..server.server_errors import without_values
from . import tables
from .dump_file import LONGEST_STATEMENT, UNNAMED, DumpFile, DumpStatement

# Passes on the statements that a server may be sent.
Screen = Callable[[Iterable[DumpStatement]], Iterable[DumpStatement]]


def load_dump(
    server: Server, dump: Dump, user: str, taken: Collection[str], seconds: float, screen: Screen = iter
) -> list[str]:
    """Returns the databases that it made. Those in `taken` belong to other workloads."""
    running = server.instance.running
    databases = [running.login.database] if running else []
    in_use = ""
    with _connection(server, dump, user, seconds) as connection, server.session(seconds) as root:
        for statement in _statements(server, dump, UNNAMED, screen):
            if statement.database not in databases and statement.needs_database:
                _make_database(root, dump, statement, user, taken)
                databases.append(statement.database)
            if not statement.verb and statement.runs_in != in_use and statement.runs_in in databases:
                connection.select_db(in_use := statement.runs_in)
            _run(connection, dump, statement)
    with server.session(seconds) as root:
        _analyse(root, tables.engines(root, databases))
    return databases


def migrate(
    server: Server,
    migration: Migration,
    user: str,
    databases: list[str],
    seconds: float,
    screen: Screen = iter,
) -> Migrated:
    with server.session(seconds) as root:
        definitions, bytes_before = _definitions(root, databases), _size(root, databases)
    with _connection(server, migration.file, user, seconds) as connection:
        connection.select_db(migration.database)
        began = time.monotonic()
        for statement in _statements(server, migration.file, migration.database, screen):
            _run(connection, migration.file, statement)
    took = time.monotonic() - began
    with server.session(seconds) as root:
        # The others keep their statistics, which are a random sample, and so keep their plans.
        _analyse(
            root,
            (name for name, now in _definitions(root, databases).items() if definitions.get(name) != now),
        )
        return {
            "file": migration.file.name,
            "seconds": took,
            "bytes_before": bytes_before,
            "bytes_after": _size(root, databases),
        }


def _definitions(root: Query, databases: list[str]) -> dict[str, object]:
    """With the time of each table's last write, which is unset since the launch."""
    _show_live_statistics(root)
    written = root(
        "SELECT CONCAT(table_schema, '.', table_name), update_time FROM information_schema.tables "
        "WHERE table_schema IN %s AND table_type = 'BASE TABLE'",
        [databases],
    )
    return {
        name: (moment, root(f"SHOW CREATE TABLE {tables.quoted_table(name)}")) for name, moment in written
    }


def _show_live_statistics(root: Query) -> None:
    root("SET @benchlab = 0 /*!80003 , information_schema_stats_expiry = 0 */")


def _size(root: Query, databases: list[str]) -> int:
    query = "SELECT SUM(data_length + index_length) FROM information_schema.tables WHERE table_schema IN %s"
    return int(root(query, [databases])[0][0] or 0)


def _analyse(root: Query, names: Iterable[str]) -> None:
    """InnoDB renews its statistics only in the background, and plans must not depend on how far it got."""
    for name in names:
        root(f"ANALYZE TABLE {tables.quoted_table(name)}")


@contextlib.contextmanager
def _connection(
    server: Server, dump: Dump, user: str, seconds: float
) -> Iterator[pymysql.Connection[pymysql.cursors.Cursor]]:
    if sql_files.sha256(Path(dump.path)) != dump.sha256:
        raise HostError(f"{dump.name} changed after the study read it; run the command again")
    with server.session(seconds) as root:
        if not server.instance.running:
            root(
                "SET GLOBAL max_allowed_packet = %s, GLOBAL wait_timeout = 31536000", [2 * LONGEST_STATEMENT]
            )
    with server.connection.open(user, seconds) as connection:
        if dump.clock:
            connection.query(f"SET timestamp = {dump.clock}, rand_seed1 = 123456789, rand_seed2 = 987654321")
        yield connection
        connection.commit()


def _statements(server: Server, dump: Dump, database: str, screen: Screen) -> Iterator[DumpStatement]:
    try:
        with sql_files.opened(Path(dump.path)) as file:
            next_look = 0.0
            for statement in screen(DumpFile(sql_files.lines_of(file, LONGEST_STATEMENT), database)):
                yield statement
                if time.monotonic() > next_look:
                    halt_if_disk_full(server.lab)
                    next_look = time.monotonic() + 1
    except sql_files.SqlFileError as error:
        raise HostError(f"{dump.name}: {error}") from error


def _make_database(
    root: Query, dump: Dump, statement: DumpStatement, user: str, taken: Collection[str]
) -> None:
    name = statement.database
    if name in taken:
        raise HostError(f"{dump.name}:{statement.line}: another workload has a database named {name} too")
    # The dump's own CREATE DATABASE gives the character set.
    action = "DROP DATABASE IF EXISTS" if statement.verb == "CREATE" else "CREATE DATABASE IF NOT EXISTS"
    root(f"{action} {quoted(name)}")
    account.grant(root, user, name)


def _run(
    connection: pymysql.Connection[pymysql.cursors.Cursor], dump: Dump, statement: DumpStatement
) -> None:
    try:
        connection.query(statement.sql)
    except pymysql.MySQLError as error:
        said = without_values(error.args[0], str(error.args[-1]))
        raise HostError(f"{dump.name}:{statement.line}: error {said}") from None
