"""Reads the files that a matrix's own workloads and migrations name."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from benchlab.matrix.document import MAX_BYTES
from benchlab.matrix.mistakes import KeyPath, MistakeError
from benchlab.matrix.own_workload import OwnWorkload
from benchlab.matrix.schema import Config, Matrix
from benchlab.matrix.sql import files
from benchlab.matrix.sql.compiling import transactions
from benchlab.matrix.sql.keys import DumpEntry, MigrationEntry, Queries

Given = TypeVar("Given")
Found = TypeVar("Found")
File = TypeVar("File", DumpEntry, MigrationEntry, Queries)


def with_files(matrix: Matrix, folder: Path) -> dict[str, OwnWorkload]:
    # Workloads often share a dump, which can take minutes to read.
    read_dump, found = cache(files.read_dump), {}
    for name, own in matrix.workloads.items():
        where = ("workloads", name)
        if own.dump:
            dump = _as_pinned((*where, "schema"), read_dump, folder, own.dump)
            own = own.model_copy(update={"dump": dump, "prepare": False})
        own = own.model_copy(update={"in_any_database": bool(matrix.servers)})
        if matrix.servers and own.dump and len(own.dump.databases) > 1:
            problem = (
                f"it holds {' and '.join(own.dump.databases[:3])}, but a running server gives the lab one"
            )
            raise MistakeError(f"{problem} database; dump only one", *where, "schema")
        found[name] = _with_script(own, folder, where) if own.script else _with_statements(own, folder, where)
    return found


def with_migrations(matrix: Matrix, folder: Path) -> dict[str, Config]:
    found = dict(matrix.configs)
    for name, config in matrix.configs.items():
        if config.migrate:
            read = _as_pinned(("configs", name, "migrate"), files.read_migration, folder, config.migrate)
            found[name] = config.model_copy(update={"migrate": read})
    return found


def _located(folder: Path, written: str) -> Path:
    return folder / os.path.expanduser(written)  # noqa: PTH111 - Path raises on ~nobody


def _at(where: KeyPath, read: Callable[[Given], Found], given: Given) -> Found:
    try:
        return read(given)
    except ValueError as error:
        raise MistakeError(str(error), *where, *getattr(error, "path", ())) from error


def _as_pinned(where: KeyPath, read: Callable[[Path], File], folder: Path, given: File) -> File:
    found = _at(where, read, _located(folder, given.path))
    if given.sha256 and given.sha256.lower() != found.sha256:
        raise MistakeError(
            f"{given.path} has the SHA-256 {found.sha256}, not {given.sha256}; "
            "get the file that was measured, or remove `sha256` to measure this one",
            *where,
            "sha256",
        )
    return found


def _with_statements(own: OwnWorkload, folder: Path, where: KeyPath) -> OwnWorkload:
    read = partial(files.read_queries, own=own)
    queries = own.sql and _as_pinned((*where, "sql"), read, folder, own.sql)
    statements = [
        sql
        for index, transaction in enumerate(own.transactions or [])
        for sql in _at((*where, "transactions", index), transactions.checked_statements, transaction)
    ]
    if own.in_any_database and own.transactions:
        _at((*where, "transactions"), files.qualifiers, own)
    writes = queries.writes if queries else transactions.writes(statements)
    # A user may know better, as when a CALL only reads. A write that the server counts is restored anyway.
    if "writes" in own.model_fields_set and not (queries and queries.is_replayed):
        writes = own.writes
    return own.model_copy(update={"sql": queries, "writes": writes, "prepare": False})


def _with_script(own: OwnWorkload, folder: Path, where: KeyPath) -> OwnWorkload:
    script, texts, include = _located(folder, str(own.script)), dict(own.files), []
    if script.name not in texts:
        texts[script.name] = _read(script, (*where, "script"))
    for each in (_located(folder, written) for written in own.include):
        for file in sorted(each.rglob("*.lua")) if each.is_dir() else [each]:
            path = os.path.relpath(file, script.parent)
            if path not in texts:
                texts[path] = _read(file, (*where, "include"))
            include.append(path)
    return own.model_copy(update={"script": script.name, "include": include, "files": texts})


def _read(file: Path, where: KeyPath) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise MistakeError(f"{file} is over the limit of 1 MB", *where)
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        problem = f"{file}: {error.strerror}; the path is taken from the matrix file's folder"
        raise MistakeError(problem, *where) from error
    except UnicodeDecodeError as error:
        raise MistakeError(f"{file} is not UTF-8; save it as UTF-8", *where) from error
