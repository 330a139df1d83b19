"""The servers that run outside a measurement: those that load data, and the one that `up` leaves."""

import json
import shlex

from benchlab.control.study import host_of, plan_of
from benchlab.errors import LabError
from benchlab.host.lab import Json
from benchlab.plan.client import ACCOUNT
from benchlab.plan.datasets import DataSets
from benchlab.plan.jobs import Jobs


def for_roles(job: Json) -> Json:
    """What the roles need of a job. The job itself goes to the host as one text."""
    server = job["server"]
    return {
        "title": job["title"],
        "path": server["my_cnf"],
        "options": server["options"],
        "malloc_lib": server["allocator"]["path"],
        "huge_pages": job["huge_pages"],
        "job": json.dumps({"job": job}),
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
        if loaded.get("binaries") != jobs.binaries(data) and not (job := jobs.load(data))["verdict"]:
            schemas = [schema.name for schema in data.schemas]
            privileges = "/".join(f"{name}.*:ALL" for name in schemas)
            missing.append(
                {**for_roles(job), "schemas": schemas, "account": ACCOUNT, "privileges": privileges}
            )
    return {"changed": check_mode and bool(missing), "loads": [] if check_mode else missing}


def first_variant(study: Json, host: Json) -> Json:
    plan, described = plan_of(study), host_of(host)
    job = Jobs(plan, described, study["lease"]["id"]).start(plan.variants[0], 1)
    if job["verdict"]:
        raise LabError(job["verdict"]["reason"])
    title, schema = plan.title(plan.variants[0]), job["dataset"]["schemas"][0]["name"]
    sysbench = ["sysbench", "SCRIPT", *job["client"]["arguments"], f"--mysql-db={schema}"]
    size = plan.matrix.dataset
    advice = (
        f"{title} is running. On {described.name}, connect with\n"
        f"  {shlex.join(['mysql', '--no-defaults', f'--socket={described.socket}', '--user=root', schema])}\n"
        f"  {shlex.join(sysbench)} --tables={size.tables} --table-size={size.rows} run\n"
        f"Its settings are in {job['server']['my_cnf']}. End it with `benchlab stop`."
    )
    return {**for_roles({**job, "title": title}), "advice": advice}
