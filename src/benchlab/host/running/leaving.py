"""Leaves each running server as it was found: its globals after a start, and its database at teardown."""

from __future__ import annotations

import pymysql

from ...core.outcome import Outcome
from .. import processes
from ..lab import HostError, Lab
from ..server.queries import Query
from . import global_variables, life
from .ledger import Visit, visits
from .login import connection_to
from .own_database import OwnDatabase

_SECONDS_TO_ANSWER, _SECONDS_TO_FINISH = 30, 3600


def tidy_up(lab: Lab) -> Outcome[None]:
    """After a start or a load, however it ended. The caller holds the work lock."""
    left_open = [each for each in visits(lab) if each.is_open]
    return _leave(lab, left_open, remove=False)


def ensure_tidy(lab: Lab) -> Outcome[None]:
    with processes.as_worker(lab):
        return tidy_up(lab)


def ensure_absent(lab: Lab) -> Outcome[None]:
    with processes.as_worker(lab):
        return _leave(lab, visits(lab), remove=True)


def _leave(lab: Lab, some: list[Visit], remove: bool) -> Outcome[None]:
    """One server that is down keeps no other waiting."""
    warnings, problems = [], []
    for visit in [] if lab.check_mode else some:
        try:
            if visit.before or remove:
                with connection_to(lab, visit.login, _SECONDS_TO_ANSWER).session(_SECONDS_TO_FINISH) as query:
                    warnings += _put_back(query, visit)
                    visit = Visit(visit.login, is_open=True)
                    visit.save(lab)
                    if remove:
                        OwnDatabase(query, visit.login).remove()
        except (HostError, pymysql.MySQLError) as error:
            problems.append(_left_behind(lab, visit, str(error.args[-1])))
            continue
        visit.file(lab).unlink() if remove else Visit(visit.login).save(lab)
    if some and not lab.check_mode:
        (lab.run / "sysbench.cnf").unlink(missing_ok=True)
    if problems:
        raise HostError("\n".join(problems))
    return Outcome(None, bool(some), warnings)


def _put_back(query: Query, visit: Visit) -> list[str]:
    """Returns warnings. A restart has put everything back, perhaps from a newer my.cnf."""
    if not (visit.before and visit.life):
        return []
    if change := life.change(visit.life, life.life_of(query)):
        said = f"{visit.login.name} {change}. If the one before still runs, give it: {_as_sql(visit)}"
        return [said] if change == life.REPLACED else []
    now = {name: global_variables.value_of(query, name) for name in visit.before}
    # A value that somebody has set since is theirs.
    own = {n: old for n, old in visit.before.items() if old != now[n] == visit.after.get(n, now[n])}
    refused = global_variables.assign(query, own, _SECONDS_TO_FINISH)
    if wrong := [name for name, old in own.items() if global_variables.value_of(query, name) != old]:
        raise HostError(global_variables.in_words(refused) or f"{wrong[0]} did not take its old value")
    return []


def _as_sql(visit: Visit) -> str:
    values = ((name, pymysql.converters.escape_item(old, "utf8mb4")) for name, old in visit.before.items())
    return " ".join(f"SET GLOBAL {name} = {value};" for name, value in values)


def _left_behind(lab: Lab, visit: Visit, why: str) -> str:
    login = visit.login
    by_hand = f"run `{_as_sql(visit)}` there" if visit.before else f"see to the database {login.database}"
    return (
        f"the lab could not tidy up on {login.name}: {why}. Once that is fixed, run the same command. "
        f"Or {by_hand} yourself, and remove {visit.file(lab)}"
    )
