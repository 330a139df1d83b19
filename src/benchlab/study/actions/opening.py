"""Opening a study, and closing it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from benchlab.core.errors import BadInputError
from benchlab.core.names import slug
from benchlab.core.outcome import Outcome
from benchlab.host.locking.lock import HostLock
from benchlab.host.locking.neighbours import machine
from benchlab.matrix.schema import Matrix
from benchlab.plan import stopping
from benchlab.plan.load import load_plan
from benchlab.plan.variants import Plan, cell_key
from benchlab.plan.warnings.warnings import warnings
from benchlab.results import owner
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Status, Study
from benchlab.stats.schedule.schedule import starts_left
from benchlab.study.growth import refuse_changed_meaning, side_effects
from benchlab.study.holders import Holder


@dataclass(frozen=True)
class OpenStudy:
    """What the tasks pass on as `benchmark_study`."""

    matrix: str  # as JSON
    folder: str
    lock: HostLock
    builds: list[str]
    allocators: list[str]
    profile: bool
    build_entries: dict[str, object]  # for the role mysql_build
    allocator_entries: dict[str, object]  # for the role allocator
    load_host: str | None = None
    passwords_from: list[str] = field(default_factory=list)  # one for each running server

    @classmethod
    def of(cls, plan: Plan, folder: Path, lock: HostLock, load_host: str | None = None) -> "OpenStudy":
        matrix, allocators = plan.matrix, list(dict.fromkeys(v.labels["allocator"] for v in plan.started))
        servers = [matrix.servers[name] for name in plan.used("build") if name in matrix.servers]
        return cls(
            matrix=matrix.model_dump_json(),
            folder=str(folder),
            lock=lock,
            builds=plan.builds,
            allocators=allocators,
            profile=matrix.profile,
            build_entries={
                name: matrix.builds[name].software.model_dump(mode="json") for name in plan.builds
            },
            allocator_entries={name: matrix.allocator(name).model_dump(mode="json") for name in allocators},
            load_host=load_host,
            passwords_from=[server.password_from or "" for server in servers],
        )

    @cached_property
    def plan(self) -> Plan:
        return Plan(Matrix.model_validate_json(self.matrix))

    @property
    def results(self) -> ResultsFolder:
        return ResultsFolder(Path(self.folder))


@dataclass(frozen=True)
class Closed:
    failed: bool
    fell_short: bool  # tells this failure from a host's
    msg: str


def results_folder(plan: Plan, given: str | Path | None) -> ResultsFolder:
    default = Path("results") / (slug(plan.matrix.name) + ("-smoke" if plan.matrix.smoke else ""))
    return ResultsFolder(Path(given or default).expanduser().absolute())


def load_study(
    matrix: str, overrides: Sequence[str], smoke: bool, results_dir: str | Path | None
) -> tuple[Plan, ResultsFolder]:
    plan = load_plan(matrix, overrides, smoke)
    folder = results_folder(plan, results_dir)
    folder.refuse_if_foreign()
    begun = folder.matrix()
    return stopping.as_begun(plan, begun if begun and folder.hosts() else None), folder


def open_study(
    matrix: str = "",
    overrides: Sequence[str] = (),
    smoke: bool = False,
    matrix_json: str = "",
    results_dir: str = "",
    purpose: Literal["run", "provision", "up"] = "run",
    check_mode: bool = False,
) -> Outcome[OpenStudy]:
    """Reads the matrix once; every later step works from what this returns."""
    if not matrix and not matrix_json:
        raise BadInputError("name a matrix file: -e matrix=FILE")
    if matrix_json:
        plan = Plan(Matrix.model_validate_json(matrix_json))
    elif purpose == "run":
        plan, _ = load_study(matrix, overrides, smoke, results_dir)
    else:
        plan = load_plan(matrix, overrides, smoke)
    load_host = plan.matrix.client.host
    if purpose == "up" and plan.variants[0].is_running:
        raise BadInputError(f"{plan.variants[0].labels['build']} is up already; `provision` loads its data")
    if purpose == "up" and load_host:
        # Its server is for the user's own hands, so it stays on loopback and needs no password.
        client = plan.matrix.client.model_copy(update={"host": None, "cpus": None})
        plan = Plan(plan.matrix.model_copy(update={"client": client}))
    folder, name, found = results_folder(plan, results_dir), plan.matrix.name, warnings(plan)
    lock = HostLock(purpose, f"`benchlab {purpose}` of {name!r}", gives_way=purpose == "provision")
    if purpose == "run" and not check_mode:
        found += _take_folder(plan, folder)
    if purpose == "run" and folder.study_file.exists():
        lock = HostLock(folder.study()["id"], str(Holder.here(name, folder)), machine=machine())
    return Outcome(OpenStudy.of(plan, folder.path, lock, load_host), warnings=found)


def _take_folder(plan: Plan, folder: ResultsFolder) -> list[str]:
    """Returns warnings about how the matrix has grown."""
    name, found = plan.matrix.name, []
    folder.create(name)
    with folder.locked():
        owner.refuse_if_owned(folder, by_other_than=os.getppid())
        refuse_changed_meaning(plan, folder)
        # Each task runs in a child of ansible-playbook.
        owner.take(folder, name, os.getppid())
        if (stored := folder.matrix()) and folder.hosts():
            found += side_effects(Plan(stored), plan)
            if stored.name != name:
                found.append(f"the finished study {stored.name!r} in {folder.path} goes on as {name!r}")
        _store_matrix(plan, folder)
    return found


def _store_matrix(plan: Plan, folder: ResultsFolder) -> None:
    is_first = not folder.matrix_file.exists()
    folder.store_matrix(plan.matrix)
    if is_first:
        # A folder that teardown made has results, but had no matrix to check them by.
        try:
            refuse_changed_meaning(plan, folder)
        except BadInputError:
            folder.matrix_file.unlink()
            raise


def shortfall(plan: Plan, study: Study, hosts: list[str], has_budget: bool = False) -> str | None:
    """Why the run counts as failed, if it does."""
    planned = {cell_key(cell) for cell in plan.cells}
    counted = [m for m in study.measurements if cell_key(m.cell) in planned]
    if plan.matrix.hosts == "spread":
        hosts = list({*hosts, *(m.host for m in study.measurements)})
        # A lost host's failure is past once another host has taken that round again.
        ok = {(m.round, cell_key(m.cell)) for m in counted if m.status is Status.OK}
        counted = [m for m in counted if m.status is Status.OK or (m.round, cell_key(m.cell)) not in ok]
    statuses = [m.status for m in counted if m.host in hosts]
    if failed := sum(status.is_failure for status in statuses):
        return f"{failed} of {len(statuses)} measurements went wrong; --retry-failed takes them again"
    if has_budget:
        return None if Status.OK in statuses else "no round was measured within the budget; give it more time"
    # Adaptive rounds on spread hosts stop on what each host knew then, which may differ from now.
    last = plan.matrix.rounds.min if plan.matrix.hosts == "spread" else plan.matrix.rounds.max
    if left := [start for start in starts_left(plan, study.measurements, hosts) if start.round <= last]:
        missing = sum(len(start.variant.clients) for start in left)
        return f"{missing} measurements are missing, first in round {left[0].round} on {left[0].host}"
    return None if Status.OK in statuses else "no measurement is ok"


def close_study(
    study: OpenStudy, results: Study, hosts: list[str], has_budget: bool = False
) -> Outcome[Closed]:
    owner.give_up(study.results)
    problem = shortfall(study.plan, results, hosts, has_budget)
    return Outcome(Closed(bool(problem), bool(problem), f"{study.folder}: {problem}" if problem else ""))
