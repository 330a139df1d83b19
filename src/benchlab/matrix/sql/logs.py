"""Reads a slow log, a general log or a file of statements, from MySQL, Percona Server or MariaDB."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import BinaryIO

from benchlab.core.sql_files import lines_of, statements

LONGEST_STATEMENT = 2**20
# A line that is cut must still be too long once it has lost its time and session.
_LONGEST_LINE = 2 * LONGEST_STATEMENT
_LINES_TO_TELL_THE_FORMAT = 200

_GENERAL = re.compile(
    rb"(?:\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)\t?|\d{6} [ \d]\d:\d\d:\d\d\t|\t\t) *(\d+) "
    rb"([A-Z][a-z]+(?:[ _][A-Za-z]+){0,2})(?:\t|\r?$)"
)
_SERVER_STARTED = re.compile(rb"\S.*, Version: .* started with:\s*$")
_BANNER = re.compile(rb"Tcp port: \d+ +Unix socket:|Time\s+Id\s+Command\s+Argument")
_SLOW = re.compile(rb"# (?:Time|User@Host|Query_time): ")
_SLOW_FIELD = re.compile(rb"\b(Id|Thread_id|Schema|Query_time|Stored_routine): ( *[^\s:]+(?=\s|$))?")
_SLOW_USE = re.compile(rb"use `?(.+?)`?;\s*$")
_SLOW_TIMESTAMP = re.compile(rb"SET ((last_)?insert_id=\d+,)*timestamp=[\d.]+;\s*$")
_SLOW_COMMAND = re.compile(rb"# administrator command: (\w[\w ]*);")


class Event(Enum):
    STATEMENT = auto()
    DATABASE = auto()  # the session's database is now `text`
    END = auto()  # of the session, or of all that it had set
    RESTART = auto()  # of the server
    IN_ROUTINE = auto()  # a statement that a stored routine ran


Entry = tuple[Event, int, bytes]  # with the session's number, and a text


@dataclass
class Log:
    """`kind` is known once the first entry is read, and `fastest` after the last."""

    file: BinaryIO
    kind: str = "statements"
    fastest: float | None = None  # seconds, in a slow log

    def __iter__(self) -> Iterator[Entry]:
        rest = lines_of(self.file, _LONGEST_LINE)
        first = list(itertools.islice(rest, _LINES_TO_TELL_THE_FORMAT))
        lines = itertools.chain(first, rest)
        if any(line.startswith((b"# User@Host: ", b"# Query_time: ")) for line in first):
            self.kind = "slow log"
            return self._slow(lines)
        if any(_GENERAL.match(line) or _SERVER_STARTED.match(line) for line in first):
            self.kind = "general log"
            return _general(lines)
        return ((Event.STATEMENT, 0, sql) for _, sql in statements(lines, _LONGEST_LINE))

    def _slow(self, lines: Iterable[bytes]) -> Iterator[Entry]:
        # `use` is written when the database differs from that of the entry before, of whichever session.
        fields: dict[bytes, bytes] = {}
        body, database = _Text(), b""
        for line in itertools.chain(lines, [b"# Time: "]):
            has_started = line[:1] != b"#" and _SERVER_STARTED.match(line)
            if has_started or (_SLOW.match(line) and (body or b"Query_time" in fields)):
                if b"Query_time" in fields and body:
                    yield from self._slow_entry(fields, fields.get(b"Schema", database), body.whole())
                fields, body = {}, _Text()
            if has_started:
                yield Event.RESTART, 0, b""
            elif body or _SLOW_COMMAND.match(line):
                body.add(line)
            elif line.startswith(b"#"):
                fields |= {name: value.strip() for name, value in _SLOW_FIELD.findall(line)}
            elif b"timestamp" not in fields and (used := _SLOW_USE.match(line)):
                database = used[1]
            elif b"timestamp" not in fields and _SLOW_TIMESTAMP.match(line):
                fields[b"timestamp"] = b""
            elif fields and not line.isspace():
                body.add(line)

    def _slow_entry(self, fields: dict[bytes, bytes], database: bytes, sql: bytes) -> Iterator[Entry]:
        number = fields.get(b"Thread_id") or fields.get(b"Id") or b""
        session = int(number) if number.isdigit() else 0
        if re.fullmatch(rb"\d+(\.\d+)?", took := fields[b"Query_time"]):
            self.fastest = min(float(took), float("inf") if self.fastest is None else self.fastest)
        if command := _SLOW_COMMAND.match(sql):
            if command[1].lower() in (b"quit", b"reset connection", b"change user"):
                yield Event.END, session, b""
        elif b"Stored_routine" in fields:
            yield Event.IN_ROUTINE, session, sql
        else:
            yield Event.DATABASE, session, database
            yield Event.STATEMENT, session, sql.rstrip(b"; \t\r\n")


class _Text:
    """Lines of one statement. Past the limit it stops growing, and is still seen to be too long."""

    def __init__(self) -> None:
        self._lines: list[bytes] = []
        self._size = 0

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add(self, line: bytes) -> None:
        if self._size <= 2 * LONGEST_STATEMENT:
            self._lines.append(line)
            self._size += len(line)

    def whole(self) -> bytes:
        return b"".join(self._lines).strip()


def _general(lines: Iterable[bytes]) -> Iterator[Entry]:
    session, command, text = 0, b"", _Text()
    for line in itertools.chain(lines, [b"\t\t 0 Sleep\t"]):
        entry = _GENERAL.match(line)
        has_started = not entry and _SERVER_STARTED.match(line)
        if not (entry or has_started):
            if not _BANNER.match(line):
                text.add(line)
            continue
        yield from _general_entry(session, command, text.whole())
        session, command, text = 0, b"", _Text()
        if entry:
            session, command = int(entry[1]), entry[2].lower()
            text.add(line[entry.end() :])
        else:
            yield Event.RESTART, 0, b""


def _general_entry(session: int, command: bytes, text: bytes) -> Iterator[Entry]:
    # `Execute` holds a prepared statement with its values.
    if command in (b"query", b"execute"):
        yield Event.STATEMENT, session, text.rstrip(b"; \t\r\n")
    elif command == b"init db":
        yield Event.DATABASE, session, text
    elif command in (b"connect", b"change user", b"quit", b"reset connection"):
        yield Event.END, session, b""
        if named := re.search(rb" on (\S+)(?: using \S+)?$", text):
            yield Event.DATABASE, session, named[1]
