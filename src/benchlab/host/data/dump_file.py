"""Reads a mysqldump file, leaving out whatever concerns the server that it came from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...core.sql_files import SqlFileError, statements

LONGEST_STATEMENT = 256 * 2**20
SYSTEM_DATABASES = ("mysql", "sys", "performance_schema", "information_schema")
# For a file that names no database.
UNNAMED = "app"

# In double quotes too, as with ANSI_QUOTES.
NAME = rb'(?:`(?:[^`]|``)+`|"(?:[^"]|"")+"|[\w$\x80-\xff]+)'
_USER = rb"(?:`(?:[^`]|``)*`|'[^']*'|\"[^\"]*\"|[\w$.%-]+(?:\(\))?)"
_DEFINER = re.compile(rb"DEFINER\s*=\s*%b(?:@%b)?" % (_USER, _USER), re.IGNORECASE)
_DATABASE = re.compile(
    rb"(USE|CREATE|DROP)(?:(?<=USE)\b ?| (?:DATABASE|SCHEMA) (?:IF (?:NOT )?EXISTS )?)(%b)" % NAME,
    re.IGNORECASE,
)
# mysqlpump names the database in every statement.
QUALIFIED = re.compile(
    rb"(?:(?:CREATE|DROP|ALTER|LOCK)\b[\w =]*? (?:TABLES?|VIEW|TRIGGER|PROCEDURE|FUNCTION|SEQUENCE)"
    rb"(?: IF(?: NOT)? EXISTS)?|(?:INSERT|REPLACE)(?: IGNORE)? INTO) (%b)\." % NAME,
    re.IGNORECASE,
)
_TEXT_OR_FOLDER = re.compile(
    rb"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)"""
    rb"""|\b(?:DATA|INDEX)(?:\s|/\*!\d*|\*/)+DIRECTORY\s*=?\s*(?:'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*")""",
    re.IGNORECASE | re.DOTALL,
)
_READS_A_FILE = re.compile(rb"SOURCE\b|\\\.|LOAD (DATA|XML)\b", re.IGNORECASE)
_HAS_DEFINER = re.compile(rb"CREATE (OR REPLACE )?(ALGORITHM ?= ?\w+ )?DEFINER", re.IGNORECASE)
# Replication, accounts and server settings. An event would change the data behind the benchmark's back.
_LEFT_OUT = re.compile(
    rb"SET .*(gtid_|sql_log_bin|@@global\.)|SET (GLOBAL|PERSIST|PASSWORD|DEFAULT ROLE|ROLE)\b"
    rb"|CHANGE (MASTER|REPLICATION)|(START|STOP|RESET) (ALL )?(SLAVE|REPLICA|MASTER)|FLUSH|GRANT|REVOKE"
    rb"|(CREATE|ALTER|DROP) (OR REPLACE )?(USER|ROLE|SERVER|EVENT)\b|(UN)?INSTALL |$",
    re.IGNORECASE,
)
_SANDBOX = re.compile(rb"/\*M?!999999\\-")
_HEADER = re.compile(rb"-- ((MySQL|MariaDB) dump|Dump created by MySQL pump)\b")
_HEADER_DATABASE = re.compile(rb"-- Host: .* Database: (\S.*)")
_TRAILERS = (b"-- Dump completed", b"-- Dump end time")


@dataclass(frozen=True)
class DumpStatement:
    line: int
    sql: bytes
    database: str  # the one that it names, or else the one that it runs in
    verb: str  # USE, CREATE or DROP if it is about that database itself, and otherwise empty
    makes_table: bool
    needs_database: bool
    runs_in: str


class DumpFile:
    def __init__(self, lines: Iterable[bytes], database: str = UNNAMED) -> None:
        self._given = lines
        self._database = database
        self._lacks_trailer = False

    def _lines(self) -> Iterator[bytes]:
        for number, line in enumerate(self._given):
            if _HEADER.match(line):
                if self._lacks_trailer:
                    raise SqlFileError(
                        f"line {number + 1}: a dump begins here, but the one before is cut short"
                    )
                self._lacks_trailer = True
            if number < 10:
                if named := _HEADER_DATABASE.match(line):
                    self._database = named[1].strip().decode(errors="replace")
                if line.startswith((b"mysqldump: ", b"Enter password:")):
                    raise SqlFileError(f"line {number + 1}: remove this message of mysqldump's")
            if line.startswith(_TRAILERS):
                self._lacks_trailer = False
            yield b"\n" if _SANDBOX.match(line) else line

    def __iter__(self) -> Iterator[DumpStatement]:
        for line, sql in statements(self._lines(), LONGEST_STATEMENT):
            words = first_words(sql)
            if _READS_A_FILE.match(words):
                raise SqlFileError(
                    f"line {line}: `source` and LOAD DATA name another file, which the lab does not read; "
                    "put that file's statements here, or load it all and take a mysqldump"
                )
            if re.match(rb"(?i)(CREATE|ALTER)\b[\w ]*? TABLE\b", words):
                # The table's files must be in the data folder, which is what the lab restores and removes.
                sql = _TEXT_OR_FOLDER.sub(lambda found: found[1] or b"", sql)
            if _HAS_DEFINER.match(words):
                # That account does not exist here, so the benchmark's own becomes the definer.
                sql = _DEFINER.sub(b"", sql, count=1)
                words = first_words(sql)
            verb, database = "", self._database
            if about := _DATABASE.match(words):
                verb, database = about[1].decode().upper(), unquoted(about[2])
                self._database = database if verb == "USE" else self._database
            elif qualified := QUALIFIED.match(words):
                database = unquoted(qualified[1])
            is_setting = words.upper().startswith(b"SET ")
            if _LEFT_OUT.match(words) or (database in SYSTEM_DATABASES and not is_setting):
                continue
            if is_setting:
                # MySQL 8 refuses this mode, which concerns only GRANT.
                sql = re.sub(rb",NO_AUTO_CREATE_USER|NO_AUTO_CREATE_USER,?", b"", sql)
            makes_table = bool(re.match(rb"(?i)CREATE (OR REPLACE )?TABLE\b", words))
            needs_database = bool(verb or re.match(rb"(?i)CREATE|DROP|ALTER|LOCK|INSERT", words))
            yield DumpStatement(line, sql, database, verb, makes_table, needs_database, self._database)
        if self._lacks_trailer:
            raise SqlFileError("it is cut short, since it lacks mysqldump's last line, `-- Dump completed`")


def unquoted(name: bytes) -> str:
    if (quote := name[:1]) in (b"`", b'"'):
        name = name[1:-1].replace(2 * quote, quote)
    return name.decode(errors="replace")


def first_words(sql: bytes) -> bytes:
    """Without the marks of /*!50003 ... */, and with single spaces."""
    return b" ".join(re.sub(rb"/\*M?!\d*|\*/", b" ", sql[:600]).split())
