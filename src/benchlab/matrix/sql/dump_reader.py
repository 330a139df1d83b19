"""Reads the definitions out of a dump, passing quickly over its rows."""

import hashlib
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import BinaryIO

from benchlab.core.sql_files import lines_of
from benchlab.host.data.dump_file import LONGEST_STATEMENT, NAME, DumpFile, first_words, unquoted
from benchlab.matrix.sql import time_zones
from benchlab.matrix.sql.definitions import Definitions, Program, Reference, Table
from benchlab.matrix.sql.text import access, tokens
from benchlab.matrix.sql.text.template import Template
from benchlab.matrix.sql.text.tokens import VALUE, Parts, Tokens, find, separated, words

_LAST_IDS = 2000
_ROWS = re.compile(rb"(?i)(?:INSERT(?: +IGNORE)?|REPLACE) +INTO +(?:(%b)\.)?(%b)" % (NAME, NAME))
# No text can stand there.
_NAME_IN_DOUBLE_QUOTES = re.compile(
    rb'(?i)[^(\']*?\b(TABLE|VIEW|TRIGGER|PROCEDURE|FUNCTION|INDEX|INTO|EXISTS) (\w+\.)?"'
)
_COMPLETED = re.compile(rb"-- Dump completed on (\d{4}-\d\d-\d\d) +(\d\d?:\d\d:\d\d)")
_RANDOM = re.compile(rb"(?i)\b(uuid(_short)?|random_bytes|sysdate) ?\(")
_CLOCK = re.compile(rb"(?i)\b((now|rand|cur(date|time)|unix_timestamp) ?\(|(current_|utc_|local)(date|time))")
_VIEW = re.compile(rb"(?is)create\b[^(]{0,200}?\bview\b")
_NOT_COLUMNS = (
    "constraint",
    "primary",
    "unique",
    "foreign",
    "key",
    "index",
    "fulltext",
    "spatial",
    "check",
    "period",
)


def read_definitions(file: BinaryIO) -> Definitions:
    return _Reader(file).read()


def _split(sql: bytes) -> Parts:
    is_ansi = _NAME_IN_DOUBLE_QUOTES.match(first_words(sql))
    return tokens.split(sql, tokens.Dialect.ANSI_QUOTES if is_ansi else 0)


def _names(some: Tokens, start: int) -> list[str]:
    """In the first parentheses from there on."""
    place = find(some, ["("], start)
    return [item[0].name for item in separated(some[place].inside)] if place < len(some) else []


def _named(some: Tokens, place: int, database: str) -> str:
    is_qualified = words(some[place + 1 : place + 2]) == "."
    return f"{some[place].name}.{some[place + 2].name}" if is_qualified else f"{database}.{some[place].name}"


def _add_column_or_key(table: Table, item: Tokens, database: str) -> None:
    said = f" {words(item)} "
    column = [] if item[0].text in _NOT_COLUMNS else [item[0].name]
    if column and " invisible " not in said and column[0] not in table.columns:
        table.columns += column
    if column and " auto_increment " in said:
        table.id_column = column[0]
    table.has_precise_times |= bool(
        re.search(rf" (current_timestamp|now) \( {VALUE}", words(tokens.every(item)))
    )
    if " primary " in said or " unique " in said:
        table.unique_keys.append(column or _names(item, 0))
        table.primary_key = table.unique_keys[-1] if " primary " in said else table.primary_key
    if " foreign " in said and (place := find(item, ["references"]) + 1) < len(item):
        table.references.append(
            Reference(_names(item, 0), _named(item, place, database), _names(item, place))
        )


def _add_body(program: Program, body: Tokens, database: str) -> None:
    for statement in separated(body, ";"):
        # It may follow IF ... THEN, or the routine's own heading.
        said = [token.text for token in statement]
        verbs = (
            place
            for place, word in enumerate(said)
            if word in ("insert", "replace", "update", "delete", "truncate")
            if said[place - 1 : place] not in (["for"], ["key"]) and said[place + 1 : place + 2] != ["("]
        )
        start = next(verbs, len(said))
        written, read = (
            [
                f"{name.database.name if name.database else database}.{name.table.name}"
                for name in access.tables(part)
            ]
            for part in (statement[start:], statement[:start])
        )
        if said[start : start + 1] == ["insert"] and "duplicate" not in said:
            program.inserts.update(written[:1])
            read += written[1:]
        else:
            program.changes.update(written)
        program.reads.update(read)
        program.is_dynamic |= "execute" in said
        program.calls.update(token.name for token in tokens.every(statement) if token.is_name)


class _Reader:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._digest = file, hashlib.sha256(b"answers")
        self._found = Definitions("", [], is_known=True)
        self._database, self._is_from_mysqldump = "", False
        self._last_rows: dict[str, deque[bytes]] = defaultdict(lambda: deque(maxlen=2))

    def read(self) -> Definitions:
        found = self._found
        for statement in DumpFile(self._lines_without_rows()):
            self._database = statement.database.lower()
            if statement.needs_database and statement.database not in found.databases:
                found.databases.append(statement.database)
            if statement.makes_table and not found.database:
                found.database = statement.database
            if not self._is_from_mysqldump and not _VIEW.match(statement.sql):
                found.reads_clock |= bool(_CLOCK.search(statement.sql))
                found.is_random |= bool(_RANDOM.search(statement.sql))
            if _ROWS.match(statement.sql):
                self._keep_rows(statement.sql)
            else:
                self._note_last_ids()
                self._define(_split(statement.sql), statement.database)
                found.time_zones |= time_zones.named_in(statement.sql)
        self._note_last_ids()
        for program in (*found.routines.values(), *found.triggers.values(), *found.views.values()):
            program.calls &= found.routines.keys()
        found.databases.sort(key=lambda name: name != found.database)
        found.secret = self._digest.hexdigest()
        return found

    def _lines_without_rows(self) -> Iterator[bytes]:
        """mysqldump escapes the line breaks in values, so its INSERT ends with a line that ends in `;`."""
        rows: list[bytes] = []
        is_in_program = False
        for number, line in enumerate(lines_of(self._file, LONGEST_STATEMENT)):
            self._digest.update(line)
            self._is_from_mysqldump |= number < 10 and line.startswith((b"-- MySQL dump", b"-- MariaDB dump"))
            if line.startswith(b"DELIMITER "):
                is_in_program = line.split()[1:] != [b";"]
            if rows or (self._is_from_mysqldump and not is_in_program and _ROWS.match(line)):
                rows.append(line)
                if line[-20:].rstrip().endswith(b";"):
                    self._keep_rows(b"".join(rows))
                    rows = []
                line = b"\n"
            elif completed := _COMPLETED.match(line):
                time = datetime.strptime(b" ".join(completed.groups()).decode(), "%Y-%m-%d %H:%M:%S")
                self._found.completed = int(time.replace(tzinfo=UTC).timestamp())
            yield line

    def _keep_rows(self, sql: bytes) -> None:
        if named := _ROWS.match(sql):
            database = unquoted(named[1]) if named[1] else self._database
            self._last_rows[f"{database}.{unquoted(named[2])}".lower()].append(sql)

    def _note_last_ids(self) -> None:
        """A dump has its rows in the order of the primary key."""
        for name, statements in self._last_rows.items():
            if not (table := self._found.tables.get(name)) or not table.id_column:
                continue
            for parts in map(_split, statements):
                inserted = access.access(tokens.tokens(parts))
                rows = (
                    dict(zip(inserted.columns or table.columns, row, strict=False)) for row in inserted.rows
                )
                ids = [
                    row[table.id_column][-1].written(parts).strip("'") if table.id_column in row else ""
                    for row in rows
                ]
                is_known = table.last_ids is not None and ids and all(map(str.isdecimal, ids))
                table.last_ids = (
                    sorted([*(table.last_ids or []), *map(int, ids)])[-_LAST_IDS:] if is_known else None
                )
        self._last_rows.clear()

    def _define(self, parts: Parts, database: str) -> None:
        template, found, own = Template(parts), self._found, self._database
        some, said = template.tokens, template.words
        if re.match(r"(create( or replace)?|alter) table ", said) and template.tables:
            self._define_table(template, parts, database)
        elif said.startswith("create unique index ") and (
            table := found.tables.get(_named(some, find(some, ["on"]) + 1, own))
        ):
            table.unique_keys.append(_names(some, 0))
        elif said.startswith("create ") and (
            place := find(some, ("trigger", "procedure", "function", "view"))
        ) + 2 < len(some):
            kind, place = some[place].text, place + (4 if some[place + 1].text == "if" else 1)
            name = _named(some, place, own)
            if kind == "trigger" and (on := find(some, ["on"])) + 1 < len(some):
                program = found.triggers.setdefault(
                    f"{some[on - 1].text} {_named(some, on + 1, own)}", Program()
                )
                _add_body(program, some[on + 2 :], own)
            elif kind == "view":
                found.tables.pop(name, None)  # an older mysqldump first writes a table in its place
                _add_body(found.views.setdefault(name, Program()), some[place + 1 :], own)
            else:
                _add_body(
                    found.routines.setdefault(name.partition(".")[2], Program()), some[place + 1 :], own
                )

    def _define_table(self, template: Template, parts: Parts, database: str) -> None:
        some, name = template.tokens, template.tables[0]
        database = name.database.written(parts) if name.database else database
        table = self._found.tables.setdefault(
            f"{database.lower()}.{name.table.name}", Table(tokens.quoted(database, name.table.written(parts)))
        )
        rest = some[some.index(name.table) + 1 :]
        if some[0].text == "create":
            items = separated(rest[0].inside) if rest else []
        else:
            added = (item for item in separated(rest) if item[0].text in ("add", "modify") and len(item) > 2)
            items = [item[2:] if item[1].text == "column" else item[1:] for item in added]
        for item in items:
            _add_column_or_key(table, item, database.lower())
        for place in range(len(rest) - 2):
            if words(rest[place : place + 3]) == f"auto_increment = {VALUE}":
                table.next_id = int(rest[place + 2].written(parts))
