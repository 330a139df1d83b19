"""Opening a study, and closing it."""

import os
from collections.abc import Sequence
from pathlib import Path

from benchlab.core.errors import BadInputError
from benchlab.core.names import slug
from benchlab.host.lab import Json
from benchlab.host.neighbours import machine
from benchlab.matrix.schema import Matrix
from benchlab.plan import shipped
from benchlab.plan.host import Host
from benchlab.plan.load import load_plan
from benchlab.plan.variants import Plan, cell_key
from benchlab.plan.warnings import warnings
from benchlab.results import owner
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Status, Study
from benchlab.results.reader import read_study
from benchlab.stats.schedule import starts_left
from benchlab.study.growth import refuse_changed_meaning, side_effects
from benchlab.study.holders import Holder


def results_folder(plan: Plan, given: str | Path | None) -> ResultsFolder:
    default = Path("results") / (slug(plan.matrix.name) + ("-smoke" if plan.matrix.smoke else ""))
    return ResultsFolder(Path(given or default).expanduser().absolute())


def load_study(
    matrix: str, overrides: Sequence[str], smoke: bool, results_dir: str | Path | None
) -> tuple[Plan, ResultsFolder]:
    plan = load_plan(matrix, overrides, smoke)
    folder = results_folder(plan, results_dir)
    folder.refuse_if_foreign()
    return shipped.as_begun(plan, matrix, overrides, folder.matrix()), folder


def open_study(
    purpose: str, matrix: str, overrides: list[str], smoke: bool, results_dir: str, check_mode: bool
) -> Json:
    """Reads the matrix once; every later step works from what this returns."""
    if not matrix:
        raise BadInputError("name a matrix file: -e matrix=FILE")
    if purpose == "run":
        plan, folder = load_study(matrix, overrides, smoke, results_dir)
    else:
        plan = load_plan(matrix, overrides, smoke)
        folder = results_folder(plan, results_dir)
    name = plan.matrix.name
    lease = {
        "id": purpose,
        "description": f"`benchlab {purpose}` of {name!r}",
        "gives_way": purpose == "provision",
    }
    notices = warnings(plan)
    if purpose == "run" and not check_mode:
        folder.create(name)
        with folder.locked():
            owner.refuse_if_owned(folder, by_other_than=os.getppid())
            refuse_changed_meaning(plan, folder)
            # Each task runs in a child of ansible-playbook.
            owner.take(folder, name, os.getppid())
            if (stored := folder.matrix()) and folder.hosts():
                notices += side_effects(Plan(stored), plan)
                if stored.name != name:
                    notices.append(f"the finished study {stored.name!r} in {folder.path} goes on as {name!r}")
            _store_matrix(plan, folder)
    if purpose == "run" and folder.study_file.exists():
        description = str(Holder.here(name, folder))
        lease |= {"id": folder.study()["id"], "description": description, "machine": machine()}
    return {
        "matrix": plan.matrix.model_dump_json(),
        "builds": plan.builds,
        "allocators": plan.used("allocator"),
        "build_entries": {name: plan.matrix.builds[name].model_dump(mode="json") for name in plan.builds},
        "allocator_entries": {
            name: plan.matrix.allocator(name).model_dump(mode="json") for name in plan.used("allocator")
        },
        "profile": plan.matrix.profile,
        "folder": str(folder.path),
        "lease": lease,
        "notices": notices,
    }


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


def plan_of(study: Json) -> Plan:
    return Plan(Matrix.model_validate_json(study["matrix"]))


def folder_of(study: Json) -> ResultsFolder:
    return ResultsFolder(Path(study["folder"]))


def host_of(described: Json) -> Host:
    return Host(**{**described, "port": int(described["port"])})


def shortfall(plan: Plan, study: Study, hosts: list[str]) -> str | None:
    """Why the run counts as failed, if it does."""
    planned = {cell_key(cell) for cell in plan.cells}
    counted = [m for m in study.measurements if cell_key(m.cell) in planned]
    if plan.matrix.hosts == "spread":
        hosts = list({*hosts, *(m.host for m in study.measurements)})
        # A lost host's failure is past once another host has taken that round again.
        ok = {(m.round, cell_key(m.cell)) for m in counted if m.status is Status.OK}
        counted = [m for m in counted if m.status is Status.OK or (m.round, cell_key(m.cell)) not in ok]
    statuses = [m.status for m in counted if m.host in hosts]
    if troubled := sum(status.is_failure for status in statuses):
        return f"{troubled} of {len(statuses)} measurements went wrong; --retry-failed takes them again"
    # Adaptive rounds on spread hosts stop on what each host knew then, which may differ from now.
    last = plan.matrix.rounds.min if plan.matrix.hosts == "spread" else plan.matrix.rounds.max
    if left := [start for start in starts_left(plan, study.measurements, hosts) if start.round <= last]:
        missing = sum(len(start.variant.clients) for start in left)
        return f"{missing} measurements are missing, first in round {left[0].round} on {left[0].host}"
    return None if Status.OK in statuses else "no measurement is ok"


def close_study(study: Json, hosts: list[str]) -> Json:
    folder = folder_of(study)
    results = read_study(folder.path)
    owner.give_up(folder)
    if problem := shortfall(plan_of(study), results, hosts):
        return {"failed": True, "msg": f"{folder.path}: {problem}", "is_outcome": True}
    return {}
