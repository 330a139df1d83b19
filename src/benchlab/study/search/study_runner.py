"""Runs a search's studies on the hosts, within a budget of time."""

import time
from dataclasses import dataclass
from pathlib import Path

from benchlab.core.errors import BadInputError, LabError
from benchlab.matrix.schema import Matrix
from benchlab.plan.cell_phrases import listed
from benchlab.plan.variants import Plan
from benchlab.plan.warnings.warnings import ONE_ROUND
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Study
from benchlab.results.reader import read_study
from benchlab.stats.schedule.unfinished import measurements_left
from benchlab.study.ansible import events
from benchlab.study.ansible.playbook import Ansible
from benchlab.study.growth import refuse_changed_meaning
from benchlab.study.run import StudyRun, run_study


class BudgetSpentError(Exception):
    """`study` is what the step under way had measured by then."""

    def __init__(self, study: Study | None) -> None:
        self.study = study


class NotSetUpError(LabError):
    """The hosts work, but a step's software could not be installed or its data could not be loaded."""


class _Deadline(KeyboardInterrupt):
    """As after Ctrl-C, `run_study` then frees the hosts and fetches what they finished."""


@dataclass
class StudyRunner:
    ansible: Ansible  # one for all steps, since listing its hosts takes a second
    retry_failed: bool = False
    listener: events.Listener = lambda _: None
    deadline: float | None = None  # on the monotonic clock; no start begins after it
    _known_to_work: tuple[Matrix, Path] | None = None

    def measure(self, matrix: Matrix, folder: Path) -> Study:
        """A folder that lacks nothing is only read, so a search resumes by going through its steps again."""
        study = self._stored(matrix, folder)
        has_failures = study and any(m.status.is_failure for m in study.measurements)
        if not study or measurements_left(study, Plan(matrix)) or (self.retry_failed and has_failures):
            study = self._measured(matrix, folder)
        self._known_to_work = self._known_to_work or (matrix, folder)
        return study

    def _stored(self, matrix: Matrix, folder: Path) -> Study | None:
        results = ResultsFolder(folder)
        if not results.study_file.exists():
            return None
        study = read_study(folder)
        if others := sorted(
            {m.cell.get("config", study.name) for m in study.measurements} - {*matrix.configs}
        ):
            raise BadInputError(
                f"{folder} holds results of {listed(others, 3)}, which this search does not compare; "
                "choose another folder with --out"
            )
        refuse_changed_meaning(Plan(matrix), results, study)
        return study

    def _measured(self, matrix: Matrix, folder: Path) -> Study:
        done = self._run(matrix, folder, self.retry_failed)
        if failure := done.playbook.failure:
            has_begun = done.study and done.study.measurements
            raise (LabError if has_begun or not self._hosts_work(folder) else NotSetUpError)(failure)
        if not done.study or not done.playbook.acted:
            raise LabError("nothing was measured; each step of a search needs the results of the one before")
        return done.study

    def _hosts_work(self, failed: Path) -> bool:
        """A study that is complete checks the hosts and its software, and measures nothing."""
        if not self._known_to_work or self._known_to_work[1] == failed:
            return False
        matrix, folder = self._known_to_work
        return not self._run(ResultsFolder(folder).matrix() or matrix, folder, False).playbook.failure

    def _run(self, matrix: Matrix, folder: Path, retry_failed: bool) -> StudyRun:
        try:
            self._stop_if_late()
            return run_study(
                matrix,
                folder,
                self.ansible,
                retry_failed=retry_failed,
                stop_if_doomed=False,  # to a search, a server that will not start is an answer
                listener=self._listen,
            )
        except _Deadline:
            raise BudgetSpentError(self._stored(matrix, folder)) from None

    def _listen(self, event: events.Event) -> None:
        if isinstance(event, events.Starting):
            self._stop_if_late()
        # Only a trial start has one round, and it needs no verdict.
        if event != events.Warned(ONE_ROUND):
            self.listener(event)

    def _stop_if_late(self) -> None:
        if self.deadline is not None and time.monotonic() >= self.deadline:
            raise _Deadline
