"""What a study asks of its running servers before it measures, and what it makes of their answers."""

import json
from dataclasses import asdict, dataclass, replace

from benchlab.core.errors import LabError
from benchlab.core.options import by_variable
from benchlab.core.outcome import Outcome
from benchlab.host.records.running import AS_FOUND
from benchlab.host.records.server_needs import ServerNeeds
from benchlab.matrix.sql import files
from benchlab.matrix.sql.keys import DumpEntry
from benchlab.plan import workloads
from benchlab.plan.jobs import running
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.jobs.host import Host
from benchlab.plan.jobs.jobs import Jobs
from benchlab.plan.my_cnf import sizing
from benchlab.plan.variants import Plan, Variant
from benchlab.results.model import Status
from benchlab.results.reader import read_study
from benchlab.stats.judgement.running import changed_settings
from benchlab.study.actions.opening import OpenStudy
from benchlab.study.ansible.parsed import Parsed

# The lock, a look at the counters, and a collector.
_OWN_CONNECTIONS = 3


@dataclass(frozen=True)
class Needed:
    needs: str  # JSON for the module running_servers


def needs(study: Parsed[OpenStudy], host: Parsed[Host], check_options: bool = True) -> Outcome[Needed]:
    """To a search, an option that a server refuses is an answer, so it does not have them checked."""
    plan, jobs = study.plan, Jobs(study.plan, host, study.lock.id)
    found = (
        _needs(jobs, [v for v in plan.variants if v.labels["build"] == name], check_options)
        for name in plan.used("build")
        if name in plan.matrix.servers
    )
    return Outcome(Needed(json.dumps([asdict(each) for each in found])))


def _needs(jobs: Jobs, variants: list[Variant], check_options: bool) -> ServerNeeds:
    plan, matrix = jobs.plan, jobs.plan.matrix
    setup = jobs.setup_of(DataSets(plan).parts(variants[0])[0])
    used = [each for each in plan.workloads if each in matrix.workloads]
    return ServerNeeds(
        setup=setup if check_options else replace(setup, server=replace(setup.server, expected=[])),
        options=list(dict.fromkeys(o for v in variants if check_options for o in running.expected(v))),
        allocators=[
            matrix.allocator(a).library for a in {v.labels["allocator"] for v in variants} - {AS_FOUND}
        ],
        limits=_limits(plan, variants),
        time_zones=workloads.time_zones(matrix, used),
        qualifiers={each: files.qualifiers(matrix.workloads[each]) for each in used},
        dump_privileges=sorted({name for each in used for name in _privileges(matrix.workloads[each].dump)}),
        mutex_waits=matrix.mutex_waits,
    )


def _privileges(dump: DumpEntry | None) -> list[str]:
    has = files.definitions_of(dump)
    needed = {
        "LOCK TABLES": dump,
        "CREATE VIEW": has.views,
        "TRIGGER": has.triggers,
        "ALTER ROUTINE": has.routines,
    }
    return [name for name, why in needed.items() if why]


def _limits(plan: Plan, variants: list[Variant]) -> dict[str, list[str]]:
    limits, given = sizing.limits(plan), {name for v in variants for name in by_variable(v.options)}
    connections, statements = limits["max_connections"], limits["max_prepared_stmt_count"]
    of_connections = [str(connections.least + _OWN_CONNECTIONS), connections.why]
    found = {
        "max_connections": of_connections,
        "max_user_connections": of_connections,
        "max_prepared_stmt_count": [str(statements.comfortable), statements.why],
    }
    return {name: limit for name, limit in found.items() if name not in given}


def refuse_changed(
    study: Parsed[OpenStudy], host: str, variables: dict[str, dict[str, str]]
) -> Outcome[None]:
    """One label never covers two servers. A variant's own options are no change."""
    folder = study.results
    if not folder.study_file.exists() or folder.study()["id"] != study.lock.id:
        return Outcome(None)
    measured = (m for m in read_study(folder.path).measurements if m.host == host and m.status is Status.OK)
    for name, m in {m.labels["build"]: m for m in measured if m.labels["build"] in variables}.items():
        start = m.details.start()
        if start and (
            changes := changed_settings(m.details.server_variables(), variables[name], start.server.expected)
        ):
            raise LabError(
                f"{name} has changed since {folder.path} measured it: {changes}. To compare before and "
                "after, run again with another --out, and give both folders to `benchlab compare`"
            )
    return Outcome(None)
