"""The calls, errors, rows and plan of each statement of a `sql` or `transactions` workload."""

from __future__ import annotations

import contextlib
import json
import re
import time
from pathlib import Path

import pymysql

from ..evidence import StatementResult
from ..generator import COUNTS_FILE
from ..lab import Lab
from ..statement_file import Example, ExampleStatement, read_guide
from .failures import MeasurementError
from .server import Server
from .server_errors import without_values

_CAN_BE_EXPLAINED = re.compile(r"(?i)\(*\s*(select|with|table|update|delete|insert|replace)\b")
_CONTROLS_TRANSACTION = re.compile(r"(?i)(begin|start|commit|rollback)( (?!to\b|work to\b).*)?")
_CLIENT_ERRORS = range(2000, 3000)


class Statements:
    def __init__(self, lab: Lab, file: str) -> None:
        self._lab, self._counts = lab, lab.run / COUNTS_FILE
        self._guide = read_guide(Path(file))
        self._rows: dict[int, list[int]] = {}
        self._plans: dict[int, list[str]] = {}

    def examine(self, server: Server, user: str, database: str) -> None:
        """Runs the examples on one connection and rolls them back, until `grace` is used up."""
        seconds = server.instance.answer_seconds
        deadline = time.monotonic() + seconds
        with contextlib.closing(server.connect(user, seconds)) as connection:
            cursor = connection.cursor()
            cursor.execute("SELECT CONNECTION_ID()")
            ((thread,),) = cursor.fetchall()
            cursor.execute("SHOW DATABASES")
            known = {name for (name,) in cursor.fetchall()}
            try:
                for example in self._guide.examples:
                    if time.monotonic() < deadline:
                        connection.select_db(example.database if example.database in known else database)
                        self._examine(cursor, example)
            except pymysql.OperationalError:
                _end(server, thread)

    def _examine(self, cursor: pymysql.cursors.Cursor, example: Example) -> None:
        cursor.execute("BEGIN")
        try:
            for statement in example.statements:
                if not _CONTROLS_TRANSACTION.fullmatch(self._guide.shapes[statement.shape]):
                    self._examine_statement(cursor, statement)
        except pymysql.MySQLError as error:
            # The measurement itself counts the errors of a statement.
            if error.args[0] in _CLIENT_ERRORS:
                raise
        cursor.execute("ROLLBACK")

    def _examine_statement(self, cursor: pymysql.cursors.Cursor, statement: ExampleStatement) -> None:
        values = [cursor.mogrify("%s", [json.loads(value)]).encode() for value in statement.values]
        sql = b"".join(part.encode("latin-1") + value for part, value in zip(statement.parts, [*values, b""]))
        plan = _plan(cursor, sql) if _CAN_BE_EXPLAINED.match(self._guide.shapes[statement.shape]) else ""
        before = _rows_read(cursor)
        # Unbuffered, since a result may be large. Closing reads the rest of it.
        with cursor.connection.cursor(pymysql.cursors.SSCursor) as unbuffered:
            unbuffered.execute(sql)  # type: ignore[call-overload]
        self._rows.setdefault(statement.shape, []).append(_rows_read(cursor) - before)
        self._plans.setdefault(statement.shape, []).append(plan)

    def start_counting(self) -> None:
        self._lab.write_for_server_user(self._counts, b"")

    def results(self) -> dict[str, StatementResult]:
        """By shape, for those that were called since the counting started."""
        found: dict[str, StatementResult] = {}
        with self._counts.open(encoding="utf-8", errors="replace", newline="\n") as lines:
            for line in lines:
                number, calls, seconds, errors, error = line.removesuffix("\n").split(" ", 4)
                result = found.setdefault(self._guide.shapes[int(number)], self._before_any_call(int(number)))
                result["calls"] += int(calls)
                result["seconds"] += float(seconds)
                result["errors"] += int(errors)
                if error and not result["error"]:
                    code, _, message = error.partition(" ")
                    result["error"] = without_values(int(code), message)
        return found

    def _before_any_call(self, shape: int) -> StatementResult:
        rows, plans = self._rows.get(shape, []), self._plans.get(shape, [])
        return {"calls": 0, "seconds": 0, "errors": 0, "error": "", "rows": rows, "plans": plans}


def _rows_read(cursor: pymysql.cursors.Cursor) -> int:
    cursor.execute("SHOW SESSION STATUS LIKE 'Handler\\_read\\_%'")
    return sum(int(count) for name, count in cursor.fetchall() if name != "Handler_read_retry")


def _plan(cursor: pymysql.cursors.Cursor, sql: bytes) -> str:
    """The tables in their order, each with its access type and index. Estimates differ in any case."""
    try:
        # From MySQL 9.5 on, the default format is a tree. 5.6 and MariaDB have no name for this one.
        cursor.execute(b"EXPLAIN /*!80000 FORMAT=TRADITIONAL */ " + sql)  # type: ignore[call-overload]
    except pymysql.MySQLError as error:
        if error.args[0] in _CLIENT_ERRORS:
            raise
        return ""
    columns = [column[0] for column in cursor.description]
    steps = []
    for row in (dict(zip(columns, values)) for values in cursor.fetchall()):
        if row["table"] and row["type"] and row["select_type"] not in ("INSERT", "REPLACE"):
            extra = re.findall(r"Using (filesort|temporary)", row["Extra"] or "")
            steps.append(" ".join(filter(None, (f"{row['table']}:", row["type"], row["key"], *extra))))
    return ", ".join(steps)


def _end(server: Server, thread: int) -> None:
    """A statement that took too long would run on into the measurement."""
    deadline = time.monotonic() + server.instance.start_seconds
    with server.session() as query:
        while query("SELECT 1 FROM information_schema.processlist WHERE id = %s", [thread]):
            with contextlib.suppress(pymysql.MySQLError):  # it has just ended
                query("KILL %s", [thread])
            if time.monotonic() > deadline:
                raise MeasurementError("timeout", "an example statement could not be stopped")
            time.sleep(0.2)
