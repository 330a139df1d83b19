"""What a dump defines: the keys of its tables, their last ids, and what its triggers and routines touch."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from benchlab.host.records.statement_file import Kind
from benchlab.matrix.sql.text import tokens
from benchlab.matrix.sql.text.template import Template


@dataclass
class Reference:
    columns: list[str]
    parent: str
    parent_columns: list[str]


@dataclass
class Table:
    """Tables are known as database.table. That name and those of columns are in lower case."""

    quoted: str = ""  # as SQL names it
    columns: list[str] = field(default_factory=list)  # those that an INSERT with no list fills
    primary_key: list[str] = field(default_factory=list)
    unique_keys: list[list[str]] = field(default_factory=list)  # the primary key too
    references: list[Reference] = field(default_factory=list)
    id_column: str = ""  # that with AUTO_INCREMENT
    next_id: int = 0  # as the definition gives it
    last_ids: list[int] | None = field(default_factory=list)  # of its last rows; None if they give none
    has_precise_times: bool = False  # a column that takes the time with fractions of a second


@dataclass
class Program:
    """The body of a trigger, a routine or a view."""

    inserts: set[str] = field(default_factory=set)  # tables that it only adds rows to
    changes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    is_dynamic: bool = False  # it makes SQL as it runs


@dataclass
class Definitions:
    database: str  # the workload's own
    databases: list[str]
    is_known: bool = False  # False without a dump
    tables: dict[str, Table] = field(default_factory=dict)
    views: dict[str, Program] = field(default_factory=dict)
    triggers: dict[str, Program] = field(default_factory=dict)  # by "insert database.table" and the like
    routines: dict[str, Program] = field(default_factory=dict)  # by name alone
    time_zones: set[str] = field(default_factory=set)
    completed: int = 0  # the time in its last line, as if that were UTC
    reads_clock: bool = False
    is_random: bool = False  # each load gives other rows
    secret: str = ""  # a digest of its content that is published nowhere
    names_no_database: bool = False  # nor may the SQL that is made for it

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.lower(): name for name in self.databases}

    def spelled(self, database: str) -> str:
        return self._spellings.get(database, "")

    def in_any_database(self) -> "Definitions":
        """Of a dump with one database."""
        start = len(tokens.quoted(self.database)) + 1
        tables = {name: replace(table, quoted=table.quoted[start:]) for name, table in self.tables.items()}
        return replace(self, tables=tables, names_no_database=True)

    @property
    def objects(self) -> list[str]:
        return sorted({*(name.partition(".")[2] for name in (*self.tables, *self.views)), *self.routines})

    def may_have(self, database: str, name: str) -> bool:
        """An empty name is that of any routine."""
        key = f"{database}.{name}"
        return (
            not self.is_known or not name or key in self.tables or key in self.views or name in self.routines
        )

    def table_names(self, template: Template, database: str) -> list[str]:
        own = (database or self.database).lower()
        return [
            f"{name.database.name if name.database else own}.{name.table.name}" for name in template.tables
        ]

    def reach(self, *programs: Program) -> Program:
        """With all that they call and fire."""
        found, left, seen = Program(), list(programs), set()
        while left:
            if id(program := left.pop()) in seen:
                continue
            seen.add(id(program))
            found.inserts |= program.inserts
            found.changes |= program.changes
            found.reads |= program.reads
            found.is_dynamic |= program.is_dynamic
            events = [f"insert {table}" for table in program.inserts]
            events += [
                f"{verb} {table}" for table in program.changes for verb in ("insert", "update", "delete")
            ]
            left += [self.triggers[event] for event in events if event in self.triggers]
            left += [self.routines[name] for name in program.calls if name in self.routines]
            left += [self.views[name] for name in program.reads | program.changes if name in self.views]
        return found

    @cached_property
    def writers(self) -> frozenset[str]:
        """The routines that write."""
        reaches = {name: self.reach(program) for name, program in self.routines.items()}
        return frozenset(
            name for name, each in reaches.items() if each.inserts or each.changes or each.is_dynamic
        )

    def kind_of(self, template: Template) -> Kind:
        """A function may write, and a procedure may only read."""
        if template.kind is Kind.READ and not self.writers.isdisjoint(template.called):
            return Kind.ROUTINE
        if template.kind is Kind.ROUTINE and self.writers.isdisjoint(template.called):
            name = re.sub(r"^call (\S+ \. )?`?| \($", "", template.words)
            return Kind.READ if name in self.routines else Kind.ROUTINE
        return template.kind or Kind.READ
