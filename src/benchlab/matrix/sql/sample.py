"""Groups a log's statements into transactions, and keeps a fair sample of them in bounded memory."""

import heapq
import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from benchlab.host.dump_file import SYSTEM_DATABASES
from benchlab.matrix.sql import statement_text
from benchlab.matrix.sql.logs import LONGEST_STATEMENT, Entry, Event

MOST_TRANSACTIONS = 100_000
MOST_BYTES = 64 * 2**20
MOST_STATEMENTS_IN_ONE = 1000
_MOST_SESSIONS = 100_000
# What Python needs to hold one more statement.
_OVERHEAD = 64

UNFINISHED = "statements of transactions that do not end in the log"
TOO_LONG = (
    f"statements of over 1 MB, or in transactions of over {MOST_STATEMENTS_IN_ONE:,} statements or 4 MB"
)
NO_BEGIN = "COMMIT and ROLLBACK with nothing before them"

_BEGIN = re.compile(rb"(begin( work)?|start transaction\b.*)( ?(/\*|\*/|--|#).*)?")
_END = re.compile(rb"(commit|rollback)\b(?!( work)? to\b)")
_AUTOCOMMIT = re.compile(rb"set (.*[ ,.@])?autocommit ?:?= ?'?(\w+)")
_USE = re.compile(rb"(?i)\s*use\b\s*`?([^`\s]+)")

Transaction = tuple[bytes, tuple[bytes, ...]]  # its database and its statements


@dataclass
class _Session:
    database: bytes = b""
    autocommit: bool = True
    open: list[bytes] | None = None
    open_database: bytes = b""
    size: int = 0
    is_too_long: bool = False


@dataclass
class Sample:
    """Every transaction has the same chance to be kept. The same log always gives the same sample."""

    transactions_read: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    _sessions: dict[int, _Session] = field(default_factory=dict)  # the longest unused first
    _open_bytes: int = 0
    # A heap by ticket, the highest first. Only a ticket under `_bar` can still get in.
    _kept: list[tuple[float, int, Transaction]] = field(default_factory=list)
    _kept_bytes: int = 0
    _bar: float = 1.0
    _random: random.Random = field(default_factory=lambda: random.Random(1))

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Sample":
        sample = cls()
        for entry in entries:
            sample._take(*entry)
        sample._take(Event.RESTART, 0, b"")
        return sample

    @property
    def transactions(self) -> Counter[Transaction]:
        return Counter(sorted(transaction for *_, transaction in self._kept))

    def _take(self, event: Event, number: int, text: bytes) -> None:
        if event is Event.RESTART:
            for each in list(self._sessions):
                self._forget(each)
        elif event is Event.END:
            self._forget(number)
        elif event is Event.IN_ROUTINE:
            self.left_out[statement_text.IN_ROUTINES] += 1
        else:
            session = self._sessions.pop(number) if number in self._sessions else _Session()
            self._sessions[number] = session
            if event is Event.DATABASE:
                session.database = text
            elif text:
                self._statement(session, text)
            while len(self._sessions) > _MOST_SESSIONS or self._open_bytes > MOST_BYTES:
                self._forget(next(iter(self._sessions)))

    def _forget(self, number: int) -> None:
        if (session := self._sessions.pop(number, None)) and (statements := self._close(session)):
            self.left_out[UNFINISHED] += len(statements)

    def _close(self, session: _Session) -> list[bytes]:
        statements, self._open_bytes = session.open or [], self._open_bytes - session.size
        session.open, session.size, session.is_too_long = None, 0, False
        return statements

    def _statement(self, session: _Session, sql: bytes) -> None:
        words = statement_text.first_words(sql)
        if _BEGIN.fullmatch(words):
            self._end(session, b"COMMIT")
            session.open = [sql]
        elif ending := _END.match(words):
            if session.open is None:
                self.left_out[NO_BEGIN] += 1
            self._end(session, ending[1].upper())
        elif used := _USE.match(sql):
            session.database = used[1]
        elif switch := _AUTOCOMMIT.match(words):
            was_on, session.autocommit = session.autocommit, switch[2] in (b"1", b"on", b"true")
            if session.autocommit and not was_on:
                self._end(session, b"COMMIT")
            self.left_out[statement_text.SESSION_SETTINGS] += 1
        elif why := self._why_left_out(session, sql, words):
            self.left_out[why] += 1
        elif session.open is None and session.autocommit:
            self._offer(session.database, [sql])
        else:
            self._add(session, sql)

    @staticmethod
    def _why_left_out(session: _Session, sql: bytes, words: bytes) -> str | None:
        in_transaction = session.open is not None or not session.autocommit
        if len(sql) > LONGEST_STATEMENT and not in_transaction:
            return TOO_LONG
        if in_transaction and re.match(rb"set @[^@]", words):
            return None
        # In a slow log, a session that has no database seems to have that of the entry before it.
        is_system = session.database.decode(errors="replace") in SYSTEM_DATABASES
        if is_system and not statement_text.names_a_database(sql):
            return "queries of the server's own tables"
        return statement_text.why_left_out(sql, words)

    def _add(self, session: _Session, sql: bytes) -> None:
        statements = session.open = session.open or [b"BEGIN"]
        if len(statements) == 1:
            session.open_database = session.database
        session.is_too_long |= (
            len(sql) > LONGEST_STATEMENT
            or len(statements) > MOST_STATEMENTS_IN_ONE
            or session.size > 4 * LONGEST_STATEMENT
        )
        if session.is_too_long:
            self.left_out[TOO_LONG] += 1
        else:
            statements.append(sql)
            session.size += len(sql) + _OVERHEAD
            self._open_bytes += len(sql) + _OVERHEAD

    def _end(self, session: _Session, ending: bytes) -> None:
        is_too_long, statements = session.is_too_long, self._close(session)
        if is_too_long:
            self.left_out[TOO_LONG] += len(statements) + 1
        elif len(statements) == 1:
            self.left_out["BEGIN and COMMIT around nothing that is kept"] += 2
        elif statements:
            self._offer(session.open_database, [*statements, ending])

    def _offer(self, database: bytes, statements: list[bytes]) -> None:
        self.transactions_read += 1
        if (ticket := self._random.random()) >= self._bar:
            return
        size = sum(len(sql) + _OVERHEAD for sql in statements)
        heapq.heappush(self._kept, (-ticket, size, (database, tuple(statements))))
        self._kept_bytes += size
        while len(self._kept) > MOST_TRANSACTIONS or self._kept_bytes > MOST_BYTES:
            highest, size, _ = heapq.heappop(self._kept)
            self._bar, self._kept_bytes = -highest, self._kept_bytes - size
