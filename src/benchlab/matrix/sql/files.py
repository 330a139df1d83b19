"""Reads the dump or the log that a workload names, and keeps what a host needs of it in the cache."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchlab.core import sql_files
from benchlab.core.errors import BadInputError
from benchlab.core.names import digest
from benchlab.core.paths import cache_folder
from benchlab.host.dump_file import DumpFile
from benchlab.matrix.sql import compiling, statement_text
from benchlab.matrix.sql.keys import Dump, Queries, Transaction
from benchlab.matrix.sql.logs import Log
from benchlab.matrix.sql.sample import Sample

MOST_DUMP_BYTES = 500 * 2**30
MOST_LOG_BYTES = 20 * 2**30
# Raise it when the same log would give another file.
_CACHE_VERSION = 2
_BYTES_TO_TELL_THE_RATIO = 16 * 2**20
_START_OF_A_DUMP = re.compile(rb"^-- (MySQL|MariaDB) dump ", re.MULTILINE)


@contextlib.contextmanager
def _reading(path: Path, most_bytes: int) -> Iterator[None]:
    try:
        if path.exists() and not path.is_file():
            raise ValueError("it is not a file")
        if path.stat().st_size > most_bytes:
            raise ValueError(f"it is over the limit of {most_bytes >> 30} GB")
        yield
    except OSError as error:
        raise ValueError(f"{error.filename or path}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def read_dump(path: Path) -> Dump:
    """Only its start is parsed here. The host reads all of it."""
    with _reading(path, MOST_DUMP_BYTES):
        with sql_files.opened(path) as file:
            database = next((each.database for each in DumpFile(file) if each.makes_table), None)
        if database is None:
            raise ValueError(
                "it has no CREATE TABLE outside the server's own databases; is it a mysqldump file?"
            )
        sha256 = sql_files.sha256(path)
        return Dump(path=str(path.absolute()), sha256=sha256, database=database, sql_bytes=_sql_bytes(path))


def _sql_bytes(path: Path) -> int:
    with sql_files.opened(path) as file:
        read = len(file.read(_BYTES_TO_TELL_THE_RATIO))
        if read < _BYTES_TO_TELL_THE_RATIO:
            return read
        return path.stat().st_size * read // os.lseek(file.fileno(), 0, os.SEEK_CUR)


def _cached(name: str) -> Path:
    return cache_folder() / "statements" / f"{name}-{_CACHE_VERSION}"


def _store(path: Path, content: bytes) -> None:
    """For its owner alone, since it holds values from production."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)


def read_queries(path: Path) -> Queries:
    with _reading(path, MOST_LOG_BYTES):
        sha256 = sql_files.sha256(path)
        compiled, summary = _cached(sha256), _cached(sha256).with_suffix(".json")
        if not (compiled.exists() and summary.exists()):
            content, queries = _compile(path)
            _store(compiled, content)
            _store(summary, queries.model_dump_json().encode())
        found = Queries.model_validate_json(summary.read_bytes())
        return found.model_copy(update={"path": str(path.absolute()), "sha256": sha256})


def _compile(path: Path) -> tuple[bytes, Queries]:
    with sql_files.opened(path) as file:
        if _START_OF_A_DUMP.search(file.read(300)):
            raise ValueError("it is a dump, which belongs under `schema`")
    with sql_files.opened(path) as file:
        log = Log(file)
        sample = Sample.of(log)
    left_out, counted = dict(sample.left_out.most_common()), sample.transactions
    if not counted:
        found = ", ".join(f"{kind} ({count:,})" for kind, count in left_out.items()) or "no statement at all"
        raise ValueError(f"it has nothing to run. Read as {log.kind}, it holds: {found}")
    content, shapes = compiling.of_sample(sample)
    return content, Queries(
        path=path.name,
        kind=log.kind,
        transactions=sample.transactions_read,
        sampled=counted.total(),
        shapes=shapes,
        writes=any(statement_text.writes(sql) for _, statements in counted for sql in statements),
        left_out=left_out,
        fastest_seconds=log.fastest,
    )


def file_name(source: Queries | Sequence[Transaction]) -> str:
    if isinstance(source, Queries):
        return _cached(source.sha256).name
    return _cached(digest([each.model_dump() for each in source])).name


def statement_file(source: Queries | Sequence[Transaction]) -> Path:
    """On the control node. It is made again if the cache has lost it."""
    path = _cached("").with_name(file_name(source))
    if not isinstance(source, Queries):
        _store(path, compiling.of_transactions(source))
    elif not path.exists():
        try:
            if read_queries(Path(source.path)).sha256 != source.sha256:
                raise ValueError(f"{source.path} changed after the study read it")
        except ValueError as error:
            raise BadInputError(str(error)) from error
    return path
