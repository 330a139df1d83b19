"""Refuses a running server that cannot take the study, before anything on it is changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import pymysql

from ...core.masking import masked
from ...core.outcome import Outcome
from .. import processes
from ..collectors import mutex_waits
from ..generators.choice import generator_for
from ..lab import HostError, Lab
from ..locking import lock
from ..proof import read_back
from ..proof.checks import mismatches
from ..records.running import Login
from ..records.server_needs import ServerNeeds
from ..runner.failures import FAILURES, HaltError
from ..server import proc, queries, tls
from ..server.queries import Query, quoted
from . import confinement, global_variables, life
from .login import connection_to
from .own_database import OwnDatabase
from .provider import RunningProvider

_DENIED = (1044, 1142, 1143, 1370)
# On a table that is not there, so that the server checks the privilege and has nothing to do.
_PRIVILEGES = {
    "SELECT": "SELECT 1 FROM {}",
    "INSERT": "INSERT INTO {} VALUES ()",
    "UPDATE": "UPDATE {} SET a = 1",
    "DELETE": "DELETE FROM {}",
    "CREATE": "CREATE TABLE {0} LIKE {0}",
    "DROP": "DROP TABLE {}",
    "ALTER": "ALTER TABLE {} COMMENT ''",
    "INDEX": "CREATE INDEX a ON {} (a)",
}
_FOR_A_DUMP = {
    "LOCK TABLES": "LOCK TABLES {} WRITE",
    "CREATE VIEW": "CREATE VIEW {0} AS SELECT 1 FROM {0}",
    "TRIGGER": "CREATE TRIGGER {0} BEFORE INSERT ON {0} FOR EACH ROW DO 1",
    "ALTER ROUTINE": "DROP PROCEDURE {}",
}
_LOGGED_WITHOUT_SUPER = 1419
_CHANGED = (
    "the lab's tables on {} were not as it left them, so it loaded them again; "
    "a change that is to be measured belongs under `migrate`"
)


@dataclass(frozen=True)
class Surveyed:
    variables: dict[str, dict[str, str]]  # by server


def survey(lab: Lab, servers: list[ServerNeeds]) -> Outcome[Surveyed]:
    with processes.as_worker(lab):
        try:
            return Outcome(
                Surveyed({each.server.login.name: masked(_checked(lab, each)) for each in servers})
            )
        except pymysql.MySQLError as error:
            raise HostError(f"a server failed while the lab checked it: {error.args[-1]}") from error


def ensure_loaded(lab: Lab, servers: list[ServerNeeds]) -> Outcome[None]:
    """With the first variant's data, so that a load that cannot succeed ends the study now."""
    changed, warnings = False, []
    with processes.as_worker(lab):
        for needs in servers:
            lock.require(lab, needs.setup.lease)
            provider = RunningProvider(lab, needs.setup)
            try:
                if provider.forget_changed_data():
                    warnings.append(_CHANGED.format(needs.server.login.name))
                provider.start()
                provider.stop(wrote=False)
            except (HaltError, *FAILURES) as error:
                raise HostError(
                    f"{needs.server.login.name}: the data could not be loaded: {error.args[-1]}"
                ) from error
            finally:
                provider.close()
            changed |= provider.has_loaded
    return Outcome(None, changed, warnings)


def _checked(lab: Lab, needs: ServerNeeds) -> dict[str, str]:
    login = needs.server.login
    connection = connection_to(lab, login, needs.setup.server.answer_seconds)
    with connection.session() as query:
        shown = queries.variables(query)
        _refuse_missing_privileges(query, login, needs.dump_privileges)
        OwnDatabase(query, login).refuse_if_foreign()
        if problem := next(_problems(query, needs, shown), None):
            raise HostError(f"{login.name} {problem}")
    tls.prepare_client(lab, login)
    try:
        generator_for(lab, needs.setup.client, connection.account_password).log_in("information_schema")
    except HostError as error:
        raise HostError(f"{login.name} lets the lab in, but {error}") from error
    finally:
        (lab.run / "sysbench.cnf").unlink(missing_ok=True)
    return shown


def _refuse_missing_privileges(query: Query, login: Login, for_dumps: list[str]) -> None:
    def error_of(sql: str) -> object:
        try:
            query(sql.format(f"{quoted(login.database)}.`benchlab has no such table`"))
        except pymysql.MySQLError as error:
            return error.args[0]
        return None

    errors = {name: error_of(sql) for name, sql in _PRIVILEGES.items()}
    errors |= {name: error_of(_FOR_A_DUMP[name]) for name in for_dumps}
    if errors.get("TRIGGER") == _LOGGED_WITHOUT_SUPER:
        raise HostError(
            f"{login.name} keeps a binary log, so it lets this account make none of the dump's triggers. "
            "Set log_bin_trust_function_creators there, or dump with --skip-triggers"
        )
    if lacking := [name for name, error in errors.items() if error in _DENIED]:
        user, _, host = query("SELECT CURRENT_USER()")[0][0].rpartition("@")
        raise HostError(
            f"the account lacks {', '.join(lacking)} on the database {login.database} of {login.name}. "
            f"Run there: GRANT ALL ON {quoted(login.database)}.* TO '{user}'@'{host}'"
        )


def _problems(query: Query, needs: ServerNeeds, shown: dict[str, str]) -> Iterator[str]:
    # An account with SUPER could write to a replica all the same.
    for name in ("read_only", "innodb_read_only"):
        if shown.get(name, "OFF") != "OFF":
            yield f"is read-only ({name} is {shown[name]}), and the lab must load its tables; use the primary"
    for name, (least, why) in needs.limits.items():
        if 0 < int(shown.get(name, 0)) < int(least):
            yield f"has {name} = {shown[name]}, but {why} need {least}; use fewer threads, or raise it"
    for zone in needs.time_zones:
        if query("SELECT CONVERT_TZ(NOW(), '+00:00', %s)", [zone])[0][0] is None:
            yield f"does not know the time zone {zone}; load its tables with mysql_tzinfo_to_sql"
    others = confinement.other_databases(query, needs.server.login.database)
    for workload, names in needs.qualifiers.items():
        for name in sorted(others & {*names}):
            yield f"cannot run the workload {workload}: {confinement.refusal(name)}"
    yield from _of_options(query, needs, shown)
    yield from _of_allocators(needs, life.process_of(shown, life.life_of(query)))
    if needs.mutex_waits:
        try:
            mutex_waits.snapshot(query)
        except (HostError, pymysql.MySQLError) as error:
            yield f"cannot give `mutex_waits`: {error.args[-1]}"


def _of_options(query: Query, needs: ServerNeeds, shown: dict[str, str]) -> Iterator[str]:
    may_set, unmet = needs.server.set_globals, global_variables.unmet(query, needs.options)
    if fixed := [
        found for option, found in unmet if not (may_set and global_variables.variable_of(option, shown))
    ]:
        fix = (
            "correct that" if may_set else "change the matrix, or let the lab set it with `set_globals: true`"
        )
        yield f"is not as the matrix says ({mismatches(fixed)}); {fix}"
    # Each gets the value that it has, which shows whether the account may set it.
    names = global_variables.to_set(query, needs.options)
    same = {name: global_variables.value_of(query, name) for name in names}
    if refused := global_variables.assign(query, same, needs.setup.server.start_seconds):
        yield f"does not let the lab set its options ({global_variables.in_words(refused)})"


def _of_allocators(needs: ServerNeeds, process: life.FoundProcess | None) -> Iterator[str]:
    for library in sorted(needs.allocators):
        if not process:
            yield "has no process that the lab can read on this host, so remove its `allocator`"
            return
        found = sorted(filter(None, map(read_back.allocator_family, proc.code_files(process.pid)))) or [
            "glibc"
        ]
        if found != [library]:
            yield f"runs with {' and '.join(found)}, not {library}; exclude that variant"
