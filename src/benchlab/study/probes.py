"""Settles, before any data is loaded, what only the host's own sysbench and mysqld can tell."""

import json
from collections.abc import Container
from dataclasses import asdict

from benchlab.host.generator import Endpoint
from benchlab.host.lab import Json
from benchlab.host.questions import OptionCheck, Questions
from benchlab.host.runner.scripts import Description
from benchlab.matrix.schema import Matrix, OwnWorkload
from benchlab.plan import capacity, client, workloads
from benchlab.plan.jobs import Jobs
from benchlab.plan.variants import Plan
from benchlab.results.model import Status
from benchlab.results.reader import read_study
from benchlab.study.host_warnings import keep_warnings
from benchlab.study.opening import folder_of, host_of, plan_of
from benchlab.study.preflight import refuse_too_little_disk

# Each makes oltp_common.lua load other tables than the lab's.
_SHAPING_OPTIONS = {
    *("secondary", "create_secondary", "auto_inc"),
    *("mysql_storage_engine", "mysql_table_options", "create_table_options"),
}


def questions(study: Json, host: Json) -> Json:
    """The arguments of the benchlab_probe module. Most studies have nothing to ask."""
    plan = plan_of(study)
    scripts = {
        name: client.script(plan.matrix, workloads.workload(plan.matrix, name).script, "innodb")
        for name in workloads.undecided(plan)
    }
    checks = {check.key: check for check in _option_checks(plan, host).values()}
    connection = client.connection(plan.matrix, host_of(host), Endpoint(host_of(host).socket), None)
    return {
        "must_ask": bool(scripts or checks),
        "arguments": json.dumps(asdict(Questions(connection, scripts, checks))),
    }


def _option_checks(plan: Plan, host: Json) -> dict[str, OptionCheck]:
    """By the variant's title."""
    jobs = Jobs(plan, host_of(host), "")
    return {plan.title(variant): check for variant in plan.variants if (check := jobs.option_check(variant))}


def conclude(study: Json, host: Json, survey: Json, answers: Json) -> Json:
    """Returns the study and the host's builds as the later steps must see them."""
    plan, rejections = plan_of(study), answers.get("rejections", {})
    notices = []
    if scripts := answers.get("scripts"):
        found = {
            name: loads_its_own_schema(plan.matrix, plan.matrix.workloads[name], Description(**description))
            for name, description in scripts.items()
        }
        begun = _as_begun(study, found)
        notices += [
            f"the workload {name} has a `prepare` of its own, but this study began without it, on the sbtest "
            "tables, and goes on so. For the script's own schema, use another --out"
            for name in begun
            if found[name] and not begun[name]
        ]
        if notices:
            keep_warnings(study, host["name"], notices)
        plan = workloads.with_prepare(plan, found | begun)
        refuse_too_little_disk(plan, survey)
    refused: dict[str, list[str]] = {}
    for title, check in _option_checks(plan, host).items() if rejections else ():
        if rejections[check.key]:
            refused.setdefault("; ".join(rejections[check.key]), []).append(title)
    notices += [
        f"mysqld will not start with {titles[0]}{_others(len(titles) - 1)}: {words}"
        for words, titles in refused.items()
    ]
    notices += capacity.sysbench_warnings(plan, host["sysbench"], host["facts"]["cpu_count"])
    return {
        "study": {**study, "matrix": plan.matrix.model_dump_json()},
        "builds": {name: {**build, "rejections": rejections} for name, build in host["builds"].items()},
        "notices": notices,
    }


def _others(count: int) -> str:
    return f" or {count:,} more of the variants" if count else ""


def _as_begun(study: Json, names: Container[str]) -> dict[str, bool]:
    """Whether each workload that has been measured had a schema of its own. One label never covers both."""
    folder = folder_of(study)
    if not folder.study_file.exists() or folder.study()["id"] != study["lease"]["id"]:
        return {}
    return {
        name: f"workloads.{name}.prepare" in m.meaning
        for m in read_study(folder.path).measurements
        if m.status is Status.OK and (name := m.cell["workload"]) in names
    }


def loads_its_own_schema(matrix: Matrix, own: OwnWorkload, found: Description) -> bool:
    """A script that only inherits oltp_common.lua's `prepare` shares the lab's tables, if they suit it."""
    if not found.prepares_stock_tables:
        return found.has_prepare
    options = {name.replace("-", "_"): value for name, value in own.options.items()}
    sizes = {"tables": matrix.dataset.tables, "table_size": matrix.dataset.rows}
    wants_more = any(
        not options[name].isdecimal() or int(options[name]) > size
        for name, size in sizes.items()
        if name in options
    )
    return wants_more or not _SHAPING_OPTIONS.isdisjoint(options)
