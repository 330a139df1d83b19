"""`benchlab import`."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from benchlab.cli.shared import out as console
from benchlab.cli.shared import warn
from benchlab.core.errors import BadInputError, LabError
from benchlab.core.units import counted
from benchlab.report.formats.sections import printable
from benchlab.results.folder import ResultsFolder
from benchlab.results.imports import imported
from benchlab.results.imports.import_labels import NamePattern, read_labels
from benchlab.results.model import Measurement, Status
from benchlab.results.reader import read_study
from benchlab.stats.cells import spell

_MOST_LINES = 20

Log = tuple[Path, dict[str, str], list[Measurement], list[str]]


def import_logs(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Files of sysbench output.")],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The results folder to add them to.")],
    label: Annotated[
        list[str] | None, typer.Option("--label", metavar="AXIS=VALUE", help="A label for every run.")
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(help="Labels from file names, as in '{build}_{workload}_{round}.log'.")
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="2026-03-01", help="When the runs were measured, in ISO 8601.")
    ] = None,
) -> None:
    """Read plain sysbench logs into a results folder."""
    began = None if date is None else _read_date(date)
    found = _read_all(logs, read_labels("--label", label), NamePattern(pattern) if pattern else None)
    try:
        ResultsFolder(out).create(out.resolve().name)
        study = read_study(out)
        if study.smoke:
            raise BadInputError(
                f"{out} holds a smoke run, so real logs cannot be added to it; choose another --out"
            )
        earlier = [m for m in study.measurements if not m.proven]
        known = {imported.identity(m): m.began for m in earlier}
        dated = 0
        added: list[Measurement] = []
        for path, labels, measurements, _ in found:
            new = {key: m for m in measurements if (key := imported.identity(m)) not in known}
            undated = {k for k in map(imported.identity, measurements) if began and known.get(k, 0) is None}
            if new or undated:
                imported.keep_log(out, path, path.read_bytes(), labels, began)
                known |= dict.fromkeys([*new, *undated], began)
                dated += len(undated)
                added += new.values()
        replaced = 0
        if added and any(map(imported.may_be_cut_short, (*earlier, *added))):
            kept = set(map(imported.identity, imported.read_imported(out)[0]))
            replaced = sum(imported.identity(m) not in kept for m in earlier)
            added = [m for m in added if imported.identity(m) in kept]
    except OSError as error:
        raise LabError(f"cannot import into {out}: {error}") from error
    _tell(out, added, earlier, sum(len(measurements) for _, _, measurements, _ in found), replaced)
    if dated:
        console.print(f"Gave that date to {dated} of the runs that were there and had none.")
    for line in _first(
        [
            f"{path}: skipped a sysbench command that failed before any run began: {why}"
            for path, *_, errors in found
            for why in errors
        ]
    ):
        warn(line)


def _read_date(written: str) -> float:
    """One with no time zone is in UTC."""
    try:
        date = datetime.fromisoformat(written.strip())
    except ValueError:
        raise BadInputError(f"--date {written}: write it as 2026-03-01 or 2026-03-01T22:30Z") from None
    if not 2000 <= date.year < 2200:
        raise BadInputError(f"--date {written}: the year is out of range")
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _read_all(paths: list[Path], labels: dict[str, str], pattern: NamePattern | None) -> list[Log]:
    """Every file is checked before any is imported."""
    if pattern and (twice := labels.keys() & pattern.names):
        raise BadInputError(f"both --label and --pattern give {', '.join(sorted(twice))}; keep one")
    found, faults = [], []
    for path in paths:
        try:
            if path.exists() and not path.is_file():
                raise ValueError("it is not a file; name the logs themselves")
            if path.stat().st_size > imported.LARGEST_LOG:
                raise ValueError(f"it is over the limit of {imported.LARGEST_LOG // 2**20} MiB")
            own = labels | (pattern.labels(path) if pattern else {})
            passed_over: list[str] = []
            measurements = imported.measurements_in(path.read_bytes(), own, path.name, passed_over)
            if wrong := [m.reason for m in measurements if m.status is Status.INVALID]:
                raise ValueError(wrong[0])
            found.append((path, own, measurements, passed_over))
        except OSError as error:
            faults.append(f"{path}: {error.strerror}")
        except ValueError as error:
            faults.append(f"{path}: {error}")
    if faults:
        raise BadInputError("\n".join([*_first(faults), "Nothing was imported."]))
    return found


def _first(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
    return [*map(printable, lines[:_MOST_LINES]), *more]


def _tell(
    folder: Path, added: list[Measurement], earlier: list[Measurement], total: int, replaced: int
) -> None:
    known = f"; {total - len(added)} already there" if total > len(added) else ""
    known += f"; {replaced} replaced an unfinished copy" if replaced else ""
    console.print(f"Imported {counted(len(added), 'run')} into {folder}{known}.")
    for line in _first(
        [f"{count:6}  {cell}" for cell, count in Counter(spell(m.cell) for m in added).items()]
    ):
        console.print(line)
    copies = Counter(m.notes["fingerprint"] for m in (*earlier, *added))
    remarks = []
    for m in added:
        said = [f"failed: {m.reason}"] if m.reason else [warning.text for warning in m.warnings]
        if not m.reason and copies[m.notes["fingerprint"]] > 1:
            said.append("the same run is in the folder under other labels too")
        remarks += [f"{m.notes['source']}: {text}" for text in said]
    for line in _first(remarks):
        warn(line)
