"""Measures what a results folder lacks. `benchlab run` calls this once; a driver may call it in a loop."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

from benchlab.matrix.schema import Matrix
from benchlab.plan.variants import Plan
from benchlab.results import owner
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Study
from benchlab.results.reader import read_study
from benchlab.study.actions.opening import shortfall
from benchlab.study.ansible.events import Ended, Listener
from benchlab.study.ansible.playbook import Ansible
from benchlab.study.growth import refuse_changed_meaning
from benchlab.study.holders import Holder


@dataclass(frozen=True)
class StudyRun:
    study: Study | None  # None if the folder was not made, as under --check
    playbook: Ended
    shortfall: str | None  # which measurements failed or are missing

    @property
    def failure(self) -> str | None:
        """Why the run counts as failed, if it does."""
        return self.playbook.failure or self.shortfall


def run_study(
    matrix: Matrix,
    folder: Path,
    ansible: Ansible,
    *,
    retry_failed: bool = False,
    stop_if_doomed: bool = True,
    budget_seconds: float | None = None,
    listener: Listener = lambda _: None,
) -> StudyRun:
    """`matrix` is one that `load_plan` read, or has grown from one: the files that it names are in it.

    Raises BadInputError, with nothing changed, if the folder cannot take the matrix. On Ctrl-C it stops
    the hosts, fetches what they finished, and raises KeyboardInterrupt again.
    """
    # In ASCII, which any YAML file can hold. Reading it back checks a matrix that was changed in memory.
    text = json.dumps(matrix.model_dump(mode="json"))
    plan, results = Plan(Matrix.model_validate_json(text)), ResultsFolder(folder.absolute())
    refuse_changed_meaning(plan, results)
    owner.refuse_if_owned(results)
    variables = {
        "benchmark_matrix_json": text,
        "results_dir": str(results.path),
        "retry_failed": retry_failed,
        "benchmark_stop_if_doomed": stop_if_doomed,
        "benchmark_deadline": 0 if budget_seconds is None else time.time() + budget_seconds,
    }
    try:
        ended = ansible.run("site", variables, listener)
    except KeyboardInterrupt:
        _stop(ansible, matrix, results, listener)
        raise
    if not results.study_file.exists():
        return StudyRun(None, ended, None)
    owner.give_up(results)
    study = read_study(results.path)
    servers = [host for host in ansible.hosts if host != matrix.client.host]
    return StudyRun(study, ended, shortfall(plan, study, servers, budget_seconds is not None))


def _stop(ansible: Ansible, matrix: Matrix, folder: ResultsFolder, listener: Listener) -> None:
    if folder.study_file.exists():
        owner.give_up(folder)
        variables = {
            "study_id": folder.study()["id"],
            "results_dir": str(folder.path),
            "study_description": str(Holder.here(matrix.name, folder)),
            "study_load_host": matrix.client.host or "",
        }
        ansible.stop_after_interrupt("interrupt", variables, listener)
