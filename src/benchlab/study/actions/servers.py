"""The servers that run outside a measurement: those that load data, and the one that `up` leaves."""

import json
import shlex
from dataclasses import asdict, dataclass, field

from benchlab.core.errors import LabError
from benchlab.core.options import Options
from benchlab.core.outcome import Outcome
from benchlab.host.lab_facts import DataSetOnHost
from benchlab.host.records.job import Job, Load, Start
from benchlab.matrix.sql import files
from benchlab.plan.jobs import running
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.jobs.host import Host
from benchlab.plan.jobs.jobs import Jobs
from benchlab.plan.variants import Plan
from benchlab.study.actions.opening import OpenStudy
from benchlab.study.ansible.parsed import Parsed


@dataclass(frozen=True)
class Planned:
    """What the roles need of a start or a load, which itself goes to the host as one text."""

    title: str
    path: str
    options: Options
    malloc_lib: str | None
    huge_pages: int
    job: str


@dataclass(frozen=True)
class Upload:
    src: str
    dest: str


@dataclass(frozen=True)
class Loads:
    loads: list[Planned]
    statement_files: list[Upload] = field(default_factory=list)  # and whatever else stays on the host
    dumps: list[Upload] = field(default_factory=list)  # for those loads only


@dataclass(frozen=True)
class FirstVariant:
    server: Planned | None  # None in check mode while the software is not installed
    advice: str


def for_roles(setup: Start | Load) -> Planned:
    server, job = setup.server, json.dumps(asdict(Job([setup]) if isinstance(setup, Start) else setup))
    return Planned(
        setup.title, server.my_cnf, server.options, server.allocator["path"], setup.huge_pages, job
    )


def loads(
    study: Parsed[OpenStudy],
    host: Parsed[Host],
    present: Parsed[dict[str, DataSetOnHost]],
    check_mode: bool = False,
) -> Outcome[Loads]:
    """The data sets that the host lacks."""
    plan, missing, dumps = study.plan, [], {}
    if check_mode and not ({*plan.builds} <= {*host.builds} and host.sysbench):
        return Outcome(Loads([]), changed=True)
    distribution = plan.matrix.dataset.distribution
    for version in (host.sysbench["version"], host.client.sysbench["version"]):
        if distribution == ("zipfian" if version.startswith("1.0") else "special"):
            raise LabError(
                f"sysbench {version} has no `distribution: {distribution}`; "
                "choose another, or another sysbench"
            )
    jobs = Jobs(plan, host, study.lock.id)
    for data in DataSets(plan).all:
        loaded = (present[data.key].loaded if data.key in present else None) or {}
        if loaded.get("binaries") != jobs.binaries(data) and not (job := jobs.load(data)).verdict:
            missing.append(for_roles(job))
            if data.migration and job.migration:
                dumps[job.migration.file.path] = Upload(data.migration.path, job.migration.file.path)
            for schema, on_host in zip(data.schemas, job.dataset.schemas, strict=True):
                if schema.dump and on_host.dump and not data.source:
                    dumps[on_host.dump.path] = Upload(schema.dump, on_host.dump.path)
    if check_mode:
        return Outcome(Loads([]), changed=bool(missing))
    own = (plan.matrix.workloads[name] for name in plan.workloads if name in plan.matrix.workloads)
    compiled = [files.statement_file(each) for each in own if each.statements]
    kept = [Upload(str(path), host.input(path.name)) for path in compiled]
    return Outcome(Loads(missing, [*kept, *_for_running_servers(plan, host)], [*dumps.values()]))


def _for_running_servers(plan: Plan, host: Host) -> list[Upload]:
    matrix, variants = plan.matrix, [variant for variant in plan.variants if variant.is_running]
    used = {client.workload for variant in variants for client in variant.clients} & matrix.workloads.keys()
    named = [
        *(matrix.workloads[name].dump for name in sorted(used)),
        *(matrix.migration(v.axes) for v in variants),
    ]
    return list(
        dict.fromkeys(Upload(file.path, running.kept_input(host, file.sha256)) for file in named if file)
    )


def first_variant(
    study: Parsed[OpenStudy], host: Parsed[Host], client: str | None = None, check_mode: bool = False
) -> Outcome[FirstVariant]:
    plan, variant = study.plan, study.plan.variants[0]
    is_installed = {*plan.builds} <= {*host.builds} and variant.labels["allocator"] in host.allocators
    if check_mode and not (is_installed and host.sysbench):
        return Outcome(FirstVariant(None, ""), changed=True)
    job = Jobs(plan, host, study.lock.id).start(variant, 1)
    if job.verdict:
        raise LabError(job.verdict.reason)
    return Outcome(FirstVariant(for_roles(job), _how_to_connect(plan, host, job, client)))


def _how_to_connect(plan: Plan, host: Host, job: Start, client: str | None) -> str:
    title, schema = plan.title(plan.variants[0]), job.dataset.schemas[0].name
    login = shlex.join(["--no-defaults", f"--socket={host.socket}", "--user=root", schema])
    sysbench = [host.sysbench["path"], "SCRIPT", *job.client.arguments, f"--mysql-db={schema}"]
    size = plan.matrix.narrowed(plan.variants[0].axes).dataset
    lines = [
        f"{title} is running. On {host.name}, connect with",
        *([f"  {shlex.quote(client)} {login}"] if client else []),
        f"  {shlex.join(sysbench)} --tables={size.tables} --table-size={size.rows} run",
        *([] if client else [f"No SQL client is installed there. If you install one, give it {login}"]),
        f"Its settings are in {job.server.my_cnf}. End it with `benchlab stop`.",
    ]
    return "\n".join(lines)
