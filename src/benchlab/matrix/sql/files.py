"""Reads the dump, the log or the migration that a matrix names, and keeps what a host needs in the cache."""

import contextlib
import hashlib
import os
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, cast

from pydantic import TypeAdapter

from benchlab.catalog.workload_table import SBTEST
from benchlab.core import sql_files
from benchlab.core.errors import BadInputError
from benchlab.core.names import digest
from benchlab.core.paths import cache_folder
from benchlab.host.data.dump_file import LONGEST_STATEMENT, DumpFile
from benchlab.host.records.statement_file import Kind, Writer
from benchlab.host.running import names
from benchlab.matrix.own_workload import OwnWorkload
from benchlab.matrix.sql.compiling import logs, transactions
from benchlab.matrix.sql.definitions import Definitions
from benchlab.matrix.sql.dump_reader import read_definitions
from benchlab.matrix.sql.keys import DumpEntry, MigrationEntry, Queries
from benchlab.matrix.sql.log.entries import Log
from benchlab.matrix.sql.log.spool import scratch_database
from benchlab.matrix.sql.log.traffic import Traffic

MOST_DUMP_BYTES = 500 * 2**30
MOST_LOG_BYTES = 20 * 2**30
_MOST_MIGRATION_BYTES = 2**30
# Raise it when the same input would give another file.
_CACHE_VERSION = 7
_BYTES_TO_TELL_THE_RATIO = 16 * 2**20
_START_OF_A_DUMP = re.compile(rb"^-- (MySQL|MariaDB) dump ", re.MULTILINE)
_DEFINITIONS = TypeAdapter(Definitions)
# For SQL that has no time of its own. Any will do that is the same for every variant.
_SOME_CLOCK = 1_767_225_600


@contextlib.contextmanager
def _reading(path: Path, most_bytes: int) -> Iterator[None]:
    try:
        if path.is_dir():
            raise ValueError("it is not a file; of a folder from mydumper or MySQL Shell, make a mysqldump")
        if path.exists() and not path.is_file():
            raise ValueError("it is not a file")
        if path.stat().st_size > most_bytes:
            raise ValueError(f"it is over the limit of {most_bytes >> 30} GB")
        yield
    except OSError as error:
        raise ValueError(f"{error.filename or path}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _cached(name: str) -> Path:
    return cache_folder() / "statements" / name


@contextlib.contextmanager
def _storing(path: Path) -> Iterator[BinaryIO]:
    """Whole or not at all, and for its owner alone, since it holds values from production."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            yield cast(BinaryIO, file)
        Path(file.name).replace(path)


def definitions_of(dump: DumpEntry | None) -> Definitions:
    if not dump:
        return Definitions(SBTEST, [SBTEST])
    stored = _cached(f"{dump.sha256}-{_CACHE_VERSION}.json")
    if not stored.exists():
        with sql_files.opened(Path(dump.path)) as file:
            found = read_definitions(file)
        found.completed = found.completed or int(time.time())
        with _storing(stored) as file:
            file.write(_DEFINITIONS.dump_json(found))
    return _DEFINITIONS.validate_json(stored.read_bytes())


def _for_statements(own: OwnWorkload) -> Definitions:
    found = definitions_of(own.dump)
    return found.in_any_database() if own.in_any_database else found


def _name(own: OwnWorkload, *parts: object) -> str:
    return f"{digest([*parts, *['in any database'] * own.in_any_database])}-{_CACHE_VERSION}"


def read_dump(path: Path) -> DumpEntry:
    with _reading(path, MOST_DUMP_BYTES):
        known = {"path": str(path.absolute()), "sha256": sql_files.sha256(path)}
        found = definitions_of(DumpEntry.model_validate(known))
        if not found.database:
            raise ValueError(
                "it has no CREATE TABLE outside the server's own databases; is it a mysqldump file?"
            )
        return DumpEntry(
            **known,
            database=found.database,
            databases=found.databases,
            sql_bytes=_sql_bytes(path),
            time_zones=sorted(found.time_zones),
            clock=found.completed,
            reads_clock=found.reads_clock,
            is_random=found.is_random,
        )


def _sql_bytes(path: Path) -> int:
    with sql_files.opened(path) as file:
        read = len(file.read(_BYTES_TO_TELL_THE_RATIO))
        if read < _BYTES_TO_TELL_THE_RATIO:
            return read
        return path.stat().st_size * read // os.lseek(file.fileno(), 0, os.SEEK_CUR)


def read_migration(path: Path) -> MigrationEntry:
    with _reading(path, _MOST_MIGRATION_BYTES), sql_files.opened(path) as file:
        lines = list(sql_files.lines_of(file, LONGEST_STATEMENT))
        kept = list(DumpFile(lines, database=""))
        given = {
            line for line, sql in sql_files.statements(lines, LONGEST_STATEMENT) if not sql.startswith(b"/*")
        }
        if left_out := sorted(given - {statement.line for statement in kept}):
            raise ValueError(
                f"line {left_out[0]}: a migration changes tables only; set server options under `mysqld`"
            )
        if not kept:
            raise ValueError("it holds no statement")
        names_it = all(each.database for each in kept if not each.sql.upper().startswith(b"SET"))
        return MigrationEntry(
            path=str(path.absolute()), sha256=sql_files.sha256(path), names_its_database=names_it
        )


def read_queries(path: Path, own: OwnWorkload) -> Queries:
    """`own` has its dump read, and says whether the user knows that it does not write."""
    with _reading(path, MOST_LOG_BYTES):
        sha256 = sql_files.sha256(path)
        name = _name(own, sha256, own.dump and own.dump.sha256, own.replay, own.writes)
        summary = _cached(f"{name}.json")
        if not (_cached(name).exists() and summary.exists()):
            with _storing(_cached(name)) as file:
                queries = _compile(path, own, file)
            with _storing(summary) as file:
                file.write(queries.model_dump_json().encode())
        found = Queries.model_validate_json(summary.read_bytes())
        return found.model_copy(update={"path": str(path.absolute()), "sha256": sha256, "compiled": name})


def _compile(path: Path, own: OwnWorkload, target: BinaryIO) -> Queries:
    with sql_files.opened(path) as file:
        start = file.read(2**20)
    if _START_OF_A_DUMP.search(start[:300]):
        raise ValueError("it is a dump, which belongs under `schema`")
    definitions, folder = _for_statements(own), Path(target.name).parent
    definitions.secret = definitions.secret or hashlib.sha256(start + b"answers").hexdigest()
    with (
        sql_files.opened(path) as file,
        scratch_database(folder) as scratch,
        tempfile.TemporaryFile(dir=folder) as index,
    ):
        log = Log(file)
        traffic, writer = Traffic(log, definitions, scratch), Writer(target, index)
        writing = {Kind.WRITE, Kind.ROUTINE} if own.writes else {Kind.WRITE}
        if own.replay == "once" or (not own.replay and log.kind != "statements" and writing & traffic.kinds):
            if log.one_in > 1:
                raise ValueError(
                    f"the server logged only one statement or session in {log.one_in}, so its writes cannot "
                    "be replayed; record it with log_slow_rate_limit = 1, or set `replay: reads`"
                )
            summary = logs.replayed(traffic, writer, scratch, _clock(own))
        else:
            summary = logs.drawn(traffic, writer, writing if own.replay else (), _clock(own))
    left_out = {kind: count for kind, count in traffic.left_out.most_common() if count}
    if not summary["transactions"]:
        found = ", ".join(f"{kind} ({count:,})" for kind, count in left_out.items()) or "no statement at all"
        raise ValueError(f"it has nothing to run. Read as {log.kind}, it holds: {found}")
    of_the_log: dict[str, Any] = {"kind": log.kind, "fastest_seconds": log.fastest, "one_in": log.one_in}
    of_the_log |= {"qualifiers": sorted(traffic.qualifiers), "makes": sorted(traffic.makes)}
    return Queries(
        path=path.name, left_out=left_out, time_zones=sorted(traffic.time_zones), **of_the_log, **summary
    )


def _clock(own: OwnWorkload) -> int:
    return own.dump.clock if own.dump else _SOME_CLOCK


def file_name(own: OwnWorkload) -> str:
    if own.sql:
        return own.sql.compiled
    given = [each.model_dump() for each in own.transactions or ()]
    return _name(own, given, own.dump and own.dump.sha256)


def statement_file(own: OwnWorkload) -> Path:
    """On the control node."""
    path = _cached(file_name(own))
    if own.sql and not path.exists():
        raise BadInputError(
            f"{path.parent} was emptied after the study read {own.sql.path}; run the command again"
        )
    if own.transactions:
        with _storing(path) as file, tempfile.TemporaryFile(dir=path.parent) as index:
            transactions.compile_transactions(
                own.transactions, _for_statements(own), Writer(file, index), _clock(own)
            )
    return path


def qualifiers(own: OwnWorkload) -> list[str]:
    """The names before a dot in what a running server is sent, any of which could be a database's."""
    if own.sql:
        return own.sql.qualifiers
    return sorted(transactions.qualifiers(own.transactions, _for_statements(own))) if own.transactions else []


def may_make(own: OwnWorkload) -> set[str]:
    """Patterns of the names that its work may add to a running server's database. A dump tells its own."""
    of_sql = (
        sql.encode() for each in own.transactions or () for sql in transactions.checked_statements(each)
    )
    found = (*map(names.made_by, of_sql), *map(names.made_by_script, own.files.values()))
    return set(own.sql.makes if own.sql else ()).union(*found)
