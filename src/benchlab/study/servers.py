"""The servers that run outside a measurement: those that load data, and the one that `up` leaves."""

import json
import shlex
from dataclasses import asdict

from benchlab.core.errors import LabError
from benchlab.host.job import Job, Load, Start
from benchlab.host.lab import Json
from benchlab.plan.datasets import DataSets
from benchlab.plan.jobs import Jobs
from benchlab.study.opening import host_of, plan_of


def for_roles(setup: Start | Load) -> Json:
    """What the roles need of a start or a load, which itself goes to the host as one text."""
    return {
        "title": setup.title,
        "path": setup.server.my_cnf,
        "options": setup.server.options,
        "malloc_lib": setup.server.allocator["path"],
        "huge_pages": setup.huge_pages,
        "job": json.dumps(asdict(Job([setup]) if isinstance(setup, Start) else setup)),
    }


def loads(study: Json, host: Json, present: Json, check_mode: bool) -> Json:
    """The data sets that the host lacks."""
    plan, missing = plan_of(study), []
    if check_mode and not ({*plan.builds} <= {*host["builds"]} and host["sysbench"]):
        return {"changed": True, "loads": []}
    version, distribution = host["sysbench"]["version"], plan.matrix.dataset.distribution
    if distribution == ("zipfian" if version.startswith("1.0") else "special"):
        raise LabError(
            f"sysbench {version} has no `distribution: {distribution}`; choose another, or another sysbench"
        )
    jobs = Jobs(plan, host_of(host), study["lease"]["id"])
    for data in DataSets(plan).all:
        loaded = present.get(data.key, {}).get("loaded") or {}
        if loaded.get("binaries") != jobs.binaries(data) and not (job := jobs.load(data)).verdict:
            missing.append(for_roles(job))
    return {"changed": check_mode and bool(missing), "loads": [] if check_mode else missing}


def first_variant(study: Json, host: Json, check_mode: bool = False) -> Json:
    plan, described = plan_of(study), host_of(host)
    variant = plan.variants[0]
    is_installed = {*plan.builds} <= {*described.builds} and variant.labels[
        "allocator"
    ] in described.allocators
    if check_mode and not (is_installed and described.sysbench):
        return {"changed": True, "job": None}
    job = Jobs(plan, described, study["lease"]["id"]).start(variant, 1)
    if job.verdict:
        raise LabError(job.verdict.reason)
    return for_roles(job)


def how_to_connect(study: Json, host: Json, client: str | None) -> Json:
    plan, described = plan_of(study), host_of(host)
    job = Jobs(plan, described, study["lease"]["id"]).start(plan.variants[0], 1)
    title, schema = plan.title(plan.variants[0]), job.dataset.schemas[0].name
    login = shlex.join(["--no-defaults", f"--socket={described.socket}", "--user=root", schema])
    sysbench = [described.sysbench["path"], "SCRIPT", *job.client.arguments, f"--mysql-db={schema}"]
    size = plan.matrix.dataset
    lines = [
        f"{title} is running. On {described.name}, connect with",
        *([f"  {shlex.quote(client)} {login}"] if client else []),
        f"  {shlex.join(sysbench)} --tables={size.tables} --table-size={size.rows} run",
        *([] if client else [f"No SQL client is installed there. If you install one, give it {login}"]),
        f"Its settings are in {job.server.my_cnf}. End it with `benchlab stop`.",
    ]
    return {"advice": "\n".join(lines)}
