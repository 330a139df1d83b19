"""Reads a results folder. A damaged file is named, and the rest is still read."""

from pathlib import Path

from benchlab.results.filing import attempts_in
from benchlab.results.folder import DamagedFolderError, ResultsFolder
from benchlab.results.imported import read_imported
from benchlab.results.judge import judge
from benchlab.results.model import Measurement, StoredFacts, Study
from benchlab.results.raw_files import DAMAGE, DamagedFileError, cause_of, load, load_start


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
            recorded = load(StoredFacts, host_folder / "facts.json")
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
        start = load_start(attempt)
    except DamagedFileError as error:
        problems.append(str(error))
        return []
    measurements = []
    for cell in start.cells:
        folder = attempt / "cells" / cell.folder
        if not folder.is_dir() or (only is not None and cell.folder not in only):
            continue
        try:
            measurements.append(judge(host, start, cell, folder))
        except DamagedFileError as error:
            problems.append(str(error))
        except DAMAGE as error:
            problems.append(str(DamagedFileError(folder, cause_of(error))))
    if measurements and (attempt / "variables.json").exists():
        try:
            load(dict[str, str], attempt / "variables.json")
        except DamagedFileError as error:
            problems.append(str(error))
    return measurements
