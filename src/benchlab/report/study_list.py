"""What `list` says of the studies under a folder."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from benchlab.core.errors import LabError
from benchlab.plan.variants import Plan
from benchlab.report.answer.answer import answer
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Study
from benchlab.results.owner import owner
from benchlab.results.reader import read_study
from benchlab.results.tuned import FILE as TUNE_FILE
from benchlab.stats.compare import compare_within
from benchlab.stats.schedule.unfinished import measurements_left
from benchlab.study.search.steps import FOLDER as SEARCH_STEPS


@dataclass(frozen=True)
class ListedStudy:
    folder: str
    name: str
    date: str | None  # when its first measurement began, in UTC
    state: str
    answer: str


def studies_under(top: Path) -> list[ListedStudy]:
    """The oldest first. A search counts as one study."""
    return sorted(map(_listed, _folders(top)), key=lambda each: each.date or "")


def _folders(top: Path) -> list[Path]:
    found = []
    for folder, inside, files in os.walk(top):
        is_study = ResultsFolder(top).study_file.name in files or TUNE_FILE in files
        found += [Path(folder)] * is_study
        inside[:] = [] if is_study else sorted(name for name in inside if not name.startswith("."))
    return found


def _listed(folder: Path) -> ListedStudy:
    try:
        study = read_study(folder)
        if study.problems and not study.measurements:
            raise LabError(study.problems[0])
        began = min((m.began for m in study.measurements if m.began), default=None)
        date = f"{datetime.fromtimestamp(began, UTC):%Y-%m-%d %H:%M}" if began else None
        return ListedStudy(str(folder), study.name, date, _state(study), _answer(study))
    except LabError as error:
        return ListedStudy(str(folder), folder.name, None, "unreadable", str(error))


def _state(study: Study) -> str:
    failed = sum(m.status.is_failure for m in study.measurements)
    faults = [f"{failed} failed"] * bool(failed) + ["damaged"] * bool(study.problems)
    if owner(ResultsFolder(study.folder)):
        state = "running"
    elif study.tuned or (study.folder / SEARCH_STEPS).is_dir():
        state = "search"
    elif not study.matrix:
        state = "imported"
    else:
        state = "unfinished" if measurements_left(study, Plan(study.matrix)) else "finished"
    return ", ".join([state, *faults])


def _answer(study: Study) -> str:
    if study.tuned:
        return study.tuned["answer"]
    if not study.measurements:
        return "Nothing has been measured."
    first_step = "Its first step: " if (study.folder / SEARCH_STEPS).is_dir() else ""
    return first_step + answer(compare_within(study))
