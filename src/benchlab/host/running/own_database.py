"""The one database that the lab writes in. Its marker lists what the lab made, which is all that it drops."""

from __future__ import annotations

import glob
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from typing import Optional

import pymysql

from ...core.names import digest
from ...core.parsing import parse
from ..lab import HostError
from ..records.evidence import Migrated
from ..records.running import MARKER, Login
from ..server.queries import Query, quoted

_OBJECTS = """
    SELECT IF(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name FROM information_schema.tables
    WHERE table_schema = DATABASE()
    UNION ALL SELECT routine_type, routine_name FROM information_schema.routines
    WHERE routine_schema = DATABASE()
    UNION ALL SELECT 'EVENT', event_name FROM information_schema.events WHERE event_schema = DATABASE()
"""


@dataclass
class Marker:
    made_database: bool = False
    collation: str = ""  # as it was found; a dump may bring another
    # Patterns, in lower case. Each is written before the lab makes anything of that name.
    names: list[str] = field(default_factory=list)
    # The rest is of the data. The key is empty unless the tables are as they were loaded.
    key: str = ""
    origin: str = ""
    definitions: str = ""
    checksums: str = ""
    migrated: Optional[Migrated] = None


class OwnDatabase:
    """Reading it changes nothing."""

    def __init__(self, query: Query, login: Login) -> None:
        self._query, self._login, self._name = query, login, quoted(login.database)
        self.exists = bool(self._collation())
        if self.exists:
            query(f"USE {self._name}")
        self.is_marked = ["TABLE", MARKER] in self._objects()
        rows = query(f"SELECT content FROM {MARKER}") if self.is_marked else []
        self.marker = parse(Marker, json.loads(rows[0][0])) if rows else Marker()

    def _collation(self) -> str:
        sql = "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = %s"
        return next((name for (name,) in self._query(sql, [self._login.database])), "")

    def _objects(self) -> list[list[str]]:
        return sorted(map(list, self._query(_OBJECTS))) if self.exists else []

    def _split(self) -> tuple[list[list[str]], list[str]]:
        """The kind and name of the lab's objects, and the names of the others."""
        patterns = self.marker.names
        exact, own, others = set(patterns), [], []
        for kind, name in (each for each in self._objects() if each != ["TABLE", MARKER]):
            if name.lower() in exact or any(fnmatch(name.lower(), each) for each in patterns):
                own.append([kind, name])
            else:
                others.append(name)
        return own, others

    def claim(self, patterns: Iterable[str]) -> None:
        if new := set(patterns) - set(self.marker.names):
            self.marker.names += sorted(new)
            self.save()

    def claim_all(self) -> None:
        """After a script's `prepare`, whose SQL the lab cannot read."""
        self.claim(glob.escape(name.lower()) for name in self._split()[1])

    def _tables(self) -> list[str]:
        return [quoted(name) for kind, name in self._split()[0] if kind == "TABLE"]

    def definitions(self) -> str:
        """The same under any variant's globals."""
        self._query("SET SESSION sql_mode = '', sql_quote_show_create = 1")
        shown = [self._query(f"SHOW CREATE TABLE {name}")[0][1] for name in self._tables()]
        return digest([self._split()[0], shown])

    def checksums(self) -> str:
        """It reads every row."""
        return digest([str(self._query(f"CHECKSUM TABLE {name}")[0][1]) for name in self._tables()])

    def holds(self, key: str) -> bool:
        """Whether that data is loaded, and nobody has altered a table since."""
        return bool(key) and (self.marker.key, self.marker.definitions) == (key, self.definitions())

    def refuse_if_foreign(self) -> None:
        if others := self._split()[1]:
            more = f" and {len(others) - 3:,} more" * (len(others) > 3)
            raise HostError(
                f"the database {self._login.database} on {self._login.name} holds {', '.join(others[:3])}"
                f"{more}, which the lab does not know as its own. Give it an empty `database`"
            )

    def take(self) -> None:
        self.refuse_if_foreign()
        if not self.exists:
            self._query(f"CREATE DATABASE {self._name}")
            self._query(f"USE {self._name}")
            self.exists = self.marker.made_database = True
        if not self.is_marked:
            self._query(f"CREATE TABLE {MARKER} (id INT PRIMARY KEY, content LONGTEXT) ENGINE = InnoDB")
            self.is_marked, self.marker.collation = True, self._collation()
            self.save()

    def save(self) -> None:
        self._query(f"REPLACE INTO {MARKER} VALUES (1, %s)", [json.dumps(asdict(self.marker))])

    def clear(self) -> None:
        self.marker.key = ""
        self.save()
        self._query("SET SESSION foreign_key_checks = 0")
        for kind, name in self._split()[0]:
            try:
                self._query(f"DROP {kind} IF EXISTS {quoted(name)}")
            except pymysql.MySQLError as error:
                raise HostError(f"cannot drop the {kind.lower()} {name}: {error.args[-1]}") from error
        if self.marker.collation not in ("", self._collation()):
            self._query(f"ALTER DATABASE {self._name} COLLATE {quoted(self.marker.collation)}")
        self.marker = Marker(self.marker.made_database, self.marker.collation)
        self.save()

    def remove(self) -> None:
        if not self.is_marked:
            return
        self.clear()
        is_all_own = self.marker.made_database and not self._split()[1]
        self._query(f"DROP DATABASE {self._name}" if is_all_own else f"DROP TABLE {MARKER}")
