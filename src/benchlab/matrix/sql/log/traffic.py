"""A log's transactions as they are to run on one dump, whatever the databases were called in the log."""

import sqlite3
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from benchlab.host.data.dump_file import SYSTEM_DATABASES
from benchlab.host.records.statement_file import Kind
from benchlab.host.running.names import made_by
from benchlab.matrix.sql import time_zones
from benchlab.matrix.sql.definitions import Definitions
from benchlab.matrix.sql.log.entries import Log, LogEntry
from benchlab.matrix.sql.log.sessions import Logged, LoggedTransaction, LogSessions
from benchlab.matrix.sql.log.spool import Spool
from benchlab.matrix.sql.text import databases, kinds, tokens
from benchlab.matrix.sql.text.shapes import Shapes
from benchlab.matrix.sql.text.template import Template
from benchlab.matrix.sql.text.tokens import Edit

_MOST_TABLES = 1000
_LACKING = "statements in the database {}, which the data lacks"


class Traffic:
    """Reads the log once. It can then be gone through again and again, in the order of the turns."""

    def __init__(self, log: Log, definitions: Definitions, scratch: sqlite3.Connection) -> None:
        self.definitions, self.shapes = definitions, Shapes()
        self.templates = self.shapes.templates
        self.time_zones: set[str] = set()
        self.qualifiers: set[str] = set()  # that are left in its SQL, if the definitions name no database
        self.makes: set[str] = set()  # likewise
        self._elsewhere: set[int] = set()  # the positions of statements that reach into another database
        self._spool = Spool(scratch, "logged")
        self._uses: Counter[str] = Counter()
        self._tables: dict[str, set[str]] = defaultdict(set)
        self._kinds: dict[str, set[int]] = defaultdict(set)
        self._seconds: list[int] = []
        self._first_positions: list[int] = []  # of each of those
        sessions = LogSessions(self.shapes)
        for each in sessions.transactions(self._noting_the_time(log)):
            statements = [tuple(self._noted(statement)) for statement in each.statements]
            self._spool.add(each.turn, (*each[:-1], statements))
        self._first_positions.append(sessions.position + 1)
        self.left_out, self.snapshots = sessions.left_out, sessions.snapshots
        self._names = self._names_in_the_dump()
        self._is_as_dumped = all(self._names.get(name) == name for name in self._uses)
        self.kinds = {kind for name in self._names for kind in self._kinds[name]}
        for name in self._uses.keys() - self._names.keys():
            why = kinds.SERVERS_TABLES if name in SYSTEM_DATABASES else _LACKING.format(name)
            self.left_out[why] += self._uses[name]

    def _noting_the_time(self, entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
        for position, entry in enumerate(entries, 1):
            if entry.second > (self._seconds[-1] if self._seconds else 0):
                self._seconds.append(entry.second)
                self._first_positions.append(position)
            yield entry

    def began(self, statement: Logged) -> float:
        """Where a log has whole seconds only, the entries of each are spread evenly over it."""
        if statement.began or not statement.second:
            return statement.began
        place = bisect_right(self._first_positions, statement.position) - 1
        first, following = self._first_positions[place : place + 2]
        moment = self._seconds[place] + (statement.position - first) / (following - first) - statement.seconds
        return min(max(moment, statement.second), statement.second + 0.999999)

    def _databases(self, statement: Logged, template: Template) -> list[tuple[str, str]]:
        """The database and the name of each table that it has."""
        own = statement.database.lower()
        if template.kind is Kind.ROUTINE:
            return [(template.tokens[1].name if " . " in template.words else own, "")]
        return [(name.database.name if name.database else own, name.table.name) for name in template.tables]

    def _noted(self, statement: Logged) -> Logged:
        if statement.kind == Kind.CONTROL:
            return statement
        template = self.templates.of(statement.sql, statement.dialect)[0]
        if "time_zone" in template.code or "convert_tz" in template.called:
            self.time_zones |= time_zones.named_in(statement.sql)
        kind = self.definitions.kind_of(template)
        named = self._databases(statement, template) or [("", "")]
        self._uses[named[0][0]] += 1
        self._kinds[named[0][0]].add(kind)
        for database, table in named:
            self._uses[database] += 0
            if len(self._tables[database]) < _MOST_TABLES:
                self._tables[database].add(table)
        return statement._replace(kind=int(kind))

    def _names_in_the_dump(self) -> dict[str, str]:
        """A database of the dump that the log never uses stands for the busiest one with its tables."""
        dumped = self.definitions.databases
        names = {"": "", **{name.lower(): name.lower() for name in dumped}}
        for own in (name.lower() for name in dumped if name.lower() not in self._uses):
            for name, _ in self._uses.most_common():
                is_like = any(self.definitions.may_have(own, table) for table in self._tables[name])
                if name not in names and name not in SYSTEM_DATABASES and is_like:
                    names[name] = own
                    break
        return names

    def _in_the_dump(self, statement: Logged) -> Logged | None:
        """With an empty `database` for the workload's own."""
        sql = statement.sql
        if self.definitions.names_no_database:
            return self._in_any_database(statement)
        if not self._is_as_dumped and statement.kind != Kind.CONTROL:
            template, parts = self.templates.of(sql, statement.dialect)
            if (self._databases(statement, template) or [("", "")])[0][0] not in self._names:
                return None
            sql = tokens.edited(parts, self._renamed(template))
        database = self.definitions.spelled(self._names.get(statement.database.lower(), ""))
        return statement._replace(sql=sql, database="" if database == self.definitions.database else database)

    def _in_any_database(self, statement: Logged) -> Logged | None:
        template, parts = self.templates.of(statement.sql, statement.dialect)
        used = [database for database, _ in self._databases(statement, template)]
        if lacking := [name for name in used if name not in self._names]:
            # One whose first table is elsewhere has been counted.
            if lacking[0] != used[0] and statement.position not in self._elsewhere:
                self._elsewhere.add(statement.position)
                self.left_out[_LACKING.format(lacking[0])] += 1
            return None

        def is_object(database: str, name: str) -> bool:
            return database in self._names and self.definitions.may_have(self._names[database], name)

        sql = statement.sql
        if " . " in template.code:
            sql = tokens.edited(parts, databases.unqualified(template, is_object))
            self.qualifiers |= databases.qualifiers(*self.templates.of(sql, statement.dialect))
        if template.kind is Kind.SCHEMA:
            self.makes |= made_by(sql)
        return statement._replace(sql=sql, database="")

    def _renamed(self, template: Template) -> Iterator[Edit]:
        flat = list(tokens.every(template.tokens))
        for before, name, dot, table in zip([None, *flat], flat, flat[1:], flat[2:], strict=False):
            own = self._names.get(name.name, name.name)
            is_database = dot.text == "." and not (before and before.text == ".")
            if own != name.name and is_database and self.definitions.may_have(own, table.name):
                yield Edit.instead_of(name, tokens.quoted(self.definitions.spelled(own)).encode())

    def __iter__(self) -> Iterator[LoggedTransaction]:
        for _, (*head, statements) in self._spool:
            kept = list(filter(None, (self._in_the_dump(Logged._make(each)) for each in statements)))
            if any(statement.kind < Kind.CONTROL for statement in kept):
                yield LoggedTransaction._make((*head, kept))
