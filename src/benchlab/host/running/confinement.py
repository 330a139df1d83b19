"""Keeps the SQL of a dump or a migration inside the lab's database, whatever the account could reach."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...core.sql_files import SqlFileError
from ..data.dump_file import NAME, QUALIFIED, DumpStatement, first_words, unquoted
from ..records.running import RunningServer
from ..server.queries import Query

_TEXT = rb"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|/\*(?![!M]).*?\*/|(?:--\s|#)[^\n]*"""
_GAP = rb"(?:\s|/\*.*?\*/)*"
# Text and quoted names are matched too, so that nothing is found inside them.
_QUALIFIER = re.compile(rb"(%b)%b\.%b(?=(%b))|%b|%b" % (NAME, _GAP, _GAP, NAME, _TEXT, NAME), re.DOTALL)
# Where such text ends depends on sql_mode.
_UNSURE_QUOTE = re.compile(rb"\\['\"]")
_NOT_CODE = re.compile(rb"%b|`[^`]*`|/\*M?!\d*|\*/" % _TEXT, re.DOTALL)
_OF_THE_SERVER = re.compile(
    rb"\b(CREATE|DROP|ALTER)(\s+OR\s+REPLACE)?\s+(DATABASE|SCHEMA|(UNDO\s+)?TABLESPACE|INSTANCE|USER|EVENT)\b"
    rb"|(\b(GLOBAL|PERSIST|PERSIST_ONLY)\s+|@@(GLOBAL|PERSIST\w*)\.)\w*\s*:?="
    rb"|^\s*(USE|SHUTDOWN|RESTART|RESET|KILL|PURGE|CLONE|BINLOG)\b|\bINTO\s+(OUT|DUMP)FILE\b|\bSONAME\b",
    re.IGNORECASE,
)
_MAKES_SQL = re.compile(rb"\b(PREPARE|EXECUTE\s+IMMEDIATE)\b", re.IGNORECASE)
_ALTER_DATABASE = re.compile(rb"ALTER (?:DATABASE|SCHEMA) (%b)" % NAME, re.IGNORECASE)
_CHARACTERS = re.compile(rb" (?:CHARACTER SET|CHARSET|COLLATE) ?=? ?['\"]?\w+['\"]?", re.IGNORECASE)
_ADDS_ROWS = re.compile(rb"(INSERT|REPLACE)\b[^(']*(\([^()']*\))? ?VALUES", re.IGNORECASE)


def other_databases(query: Query, own: str) -> set[str]:
    """Those that the account has any right on, in lower case."""
    shown = {str(name) for (name,) in query("SHOW DATABASES")}
    return {name.lower() for name in shown - {own}} - {"information_schema"}


def refusal(name: str) -> str:
    return (
        f"it names {name}, which is another database that this account can reach. Remove that statement, "
        "or use an account with rights on the lab's database alone"
    )


def adds_rows(sql: bytes) -> bool:
    return bool(_ADDS_ROWS.match(first_words(sql)))


def confined(
    statements: Iterable[DumpStatement], server: RunningServer, others: set[str]
) -> Iterator[DumpStatement]:
    """Each runs in the connection's own database. One that would leave it raises, and is never sent."""
    own, objects = server.login.database, set(server.dumped_objects)
    for statement in statements:
        try:
            sql = _about_a_database(statement, server)
            if sql is None:
                sql = _inside(statement.sql, server.dumped_as, objects, others)
        except ValueError as error:
            raise SqlFileError(f"line {statement.line}: {error}") from None
        if sql:
            yield replace(statement, sql=sql, database=own, runs_in=own, verb="", needs_database=False)


def _about_a_database(statement: DumpStatement, server: RunningServer) -> bytes | None:
    """Only its character set carries over. None for any other statement."""
    words = first_words(statement.sql)
    altered = _ALTER_DATABASE.match(words)
    if not (statement.verb or altered):
        return None
    name = unquoted(altered[1]) if altered else statement.database
    if name.lower() not in (server.dumped_as, server.login.database.lower()):
        raise ValueError(f"it names the database {name}, but the lab has only one on {server.login.name}")
    characters = b"".join(_CHARACTERS.findall(words))
    return characters and b"ALTER DATABASE" + characters


def _inside(sql: bytes, dumped_as: str, objects: set[str], others: set[str]) -> bytes:
    words = first_words(sql)
    # What a statement makes need not be among the dump's objects.
    made = QUALIFIED.match(words)
    making = re.match(NAME, words[made.end() :]) if made else None
    objects = objects | {unquoted(making[0]).lower()} if making else objects

    def without_database(found: re.Match[bytes]) -> bytes:
        if not found[1]:
            return found[0]
        name, within = (unquoted(each).lower() for each in found.groups())
        if name == dumped_as and within in objects:
            return b""
        if name in others:
            raise ValueError(refusal(name))
        return found[0]

    if made and unquoted(made[1]).lower() != dumped_as:
        raise ValueError(
            f"it names the database {unquoted(made[1])}, but the lab has only one on this server"
        )
    is_rows = adds_rows(sql)
    # Most of a dump is rows, which seldom hold any of these names.
    lower = sql.lower()
    if not is_rows or any(name.encode() in lower for name in (dumped_as, *others)):
        sql = _QUALIFIER.sub(without_database, sql)
    if not is_rows and _UNSURE_QUOTE.search(sql):
        for name in others & {*map(unquoted, re.findall(rb"([\w$-]+)[`\"]?%b\." % _GAP, sql.lower()))}:
            raise ValueError(refusal(name))
    code = b"" if is_rows else _NOT_CODE.sub(b" ", sql)
    if found := _OF_THE_SERVER.search(code):
        raise ValueError(f"{found[0].decode().strip()} would reach beyond the lab's database; remove it")
    # MySQL lists that one for every account.
    if others - {"performance_schema"} and _MAKES_SQL.search(code):
        raise ValueError(
            "it makes SQL as it runs, which could name any database; use an account with rights on the lab's "
            "database alone"
        )
    return sql
