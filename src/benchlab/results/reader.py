"""Reads a results folder. A damaged file is named, and the rest is still read."""

import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchlab.plan.client_axes import ClientAxes
from benchlab.results.filing import attempts_in
from benchlab.results.folder import DamagedFolderError, ResultsFolder
from benchlab.results.imports.imported import read_imported
from benchlab.results.measurement import Proofs, judge, with_answers_of
from benchlab.results.model import Measurement, Status, StoredFacts, Study
from benchlab.results.raw_files import DAMAGE, DamagedFileError, cause_of, load, load_start
from benchlab.results.tuned import read_tuned

_FEWEST_ATTEMPTS_PER_PROCESS = 50
_MOST_PROCESSES = 8


def read_study(path: Path, in_parallel: bool = False) -> Study:
    """`in_parallel` forks for a large study, which is safe only in a process that has no other threads."""
    if tuned := read_tuned(path):
        return replace(read_study(path / tuned["study"], in_parallel), tuned=tuned)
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
        for found, damaged in _read_all(host, _latest_attempts(host_folder), in_parallel):
            measurements += found
            problems += damaged
    measurements = _sharing_answers(_without_replaced_baselines(measurements))
    return Study(path, matrix.name if matrix else name, measurements, matrix, facts, problems)


def _sharing_answers(measurements: list[Measurement]) -> list[Measurement]:
    """One round of a variant has its answers to a workload. Those of the same host serve best."""

    def key(m: Measurement) -> tuple[object, ...]:
        asked = (item for item in (*m.cell.items(), *m.meaning.items()) if item[0] not in ("threads", "rate"))
        return tuple(sorted(asked))

    holders: dict[object, Measurement] = {}
    for m in sorted((m for m in measurements if m.has_answers), key=lambda m: m.status is Status.OK):
        holders[key(m)] = holders[m.host, key(m)] = m
    if not holders:
        return measurements
    return [
        with_answers_of(holder, m)
        if m.proven and (holder := holders.get((m.host, key(m)), holders.get(key(m))))
        else m
        for m in measurements
    ]


def _without_replaced_baselines(measurements: list[Measurement]) -> list[Measurement]:
    """In slices, a failed baseline may have been measured again in another folder, beside each variant."""
    sliced = [(m, m.sliced, (m.host, m.round, frozenset(m.cell.items()))) for m in measurements if m.sliced]
    ok = {place for m, _, place in sliced if m.status is Status.OK}
    needed = {(part.baseline, ClientAxes.of(m.cell)) for m, part, _ in sliced}
    replaced = {
        id(m)
        for m, part, place in sliced
        if m.status.is_failure and place in ok and (part.start, ClientAxes.of(m.cell)) not in needed
    }
    return [m for m in measurements if id(m) not in replaced]


def _read_all(
    host: str, attempts: dict[Path, set[str]], in_parallel: bool
) -> list[tuple[list[Measurement], list[str]]]:
    read = partial(_read_with_problems, host)
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES, len(attempts) // _FEWEST_ATTEMPTS_PER_PROCESS)
    if not in_parallel or processes < 2:
        return list(map(read, attempts, attempts.values()))
    with ProcessPoolExecutor(processes) as pool:
        return list(pool.map(read, attempts, attempts.values(), chunksize=10))


def _read_with_problems(host: str, attempt: Path, cells: set[str]) -> tuple[list[Measurement], list[str]]:
    problems: list[str] = []
    return read_attempt(host, attempt, problems, cells), problems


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
    measurements, proofs = [], Proofs(start)
    for cell in start.cells:
        folder = attempt / "cells" / cell.folder
        if not folder.is_dir() or (only is not None and cell.folder not in only):
            continue
        try:
            measurements.append(judge(host, start, cell, folder, proofs))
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
