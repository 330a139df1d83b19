"""Reads a results folder. A damaged file is named, and the rest is still read."""

from pathlib import Path

from benchlab.core.plain_errors import plain
from benchlab.host.lab import Json
from benchlab.results.filing import attempts_in
from benchlab.results.folder import DamagedFolderError, ResultsFolder
from benchlab.results.imported import read_imported
from benchlab.results.judge import DAMAGE, DamagedFileError, judge, load
from benchlab.results.model import Measurement, Study


def read_study(path: Path) -> Study:
    folder = ResultsFolder(path)
    name, matrix, problems = path.name, None, []
    try:
        name = folder.study().get("name", name)
    except DamagedFolderError as error:
        problems.append(str(error))
    try:
        matrix = folder.matrix()
    except DamagedFolderError as error:
        problems.append(str(error))
    measurements, damaged_imports = read_imported(path)
    problems += damaged_imports
    facts = {}
    for host_folder in folder.hosts():
        host = host_folder.name
        try:
            recorded = load(host_folder / "facts.json")
            host = recorded.get("host", host)
            facts[host] = recorded
        except DamagedFileError as error:
            problems.append(str(error))
        for attempt, cells in _latest_attempts(host_folder).items():
            measurements += read_attempt(host, attempt, problems, cells)
    return Study(path, matrix.name if matrix else name, measurements, matrix, facts, problems)


def _latest_attempts(host_folder: Path) -> dict[Path, set[str]]:
    """Each attempt, with the cells that no later one took again. Damage to the others no longer matters."""
    attempts = attempts_in(host_folder)
    latest = {(each.parent, cell.name): each for each in attempts for cell in each.glob("cells/*")}
    cells: dict[Path, set[str]] = {attempt: set() for attempt in attempts}
    for (_, name), attempt in latest.items():
        cells[attempt].add(name)
    return {attempt: names for attempt, names in cells.items() if names}


def read_attempt(
    host: str, attempt: Path, problems: list[str], only: set[str] | None = None
) -> list[Measurement]:
    try:
        job, cells = _job_and_cells(attempt)
    except DamagedFileError as error:
        problems.append(str(error))
        return []
    measurements = []
    for cell in (cell for cell in cells if only is None or cell["folder"] in only):
        folder = attempt / "cells" / cell["folder"]
        try:
            measurements.append(judge(host, job, cell, folder))
        except DamagedFileError as error:
            problems.append(str(error))
        except DAMAGE as error:
            problems.append(str(DamagedFileError(folder, _cause(error))))
    if measurements and (attempt / "variables.json").exists():
        try:
            load(attempt / "variables.json")
        except DamagedFileError as error:
            problems.append(str(error))
    return measurements


def _job_and_cells(attempt: Path) -> tuple[Json, list[Json]]:
    """The job, and those of its cells that the attempt got to."""
    job = load(attempt / "job.json")
    try:
        return job, [cell for cell in job["cells"] if (attempt / "cells" / cell["folder"]).is_dir()]
    except DAMAGE as error:
        raise DamagedFileError(attempt / "job.json", _cause(error)) from error


def _cause(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else plain(error)
