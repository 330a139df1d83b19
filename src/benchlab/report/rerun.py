"""A study's matrix with the versions that it really got, so that a reader can run it again."""

import re
from collections.abc import Iterable
from typing import TypeVar

from benchlab.matrix.software import Allocator, Build
from benchlab.report import yaml_text
from benchlab.report.sections import printable
from benchlab.results.model import Measurement, Study

Entry = TypeVar("Entry", Build, Allocator)


def pinned(entry: Entry, versions: Iterable[str]) -> Entry:
    """Only conda takes part of a version and picks the rest. Other sources are exact, or take none."""
    found = {match[0] for version in versions if (match := re.match(r"\d+(\.\d+)*", version))}
    if entry.source != "conda" or len(found) != 1:
        return entry
    [version] = found
    return entry.model_copy(update={"version": version}) if version.startswith(f"{entry.version}.") else entry


def _versions(measurements: list[Measurement], axis: str, note: str) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for m in measurements:
        if m.proven and m.notes.get(note):
            found.setdefault(m.labels[axis], {})[m.notes[note]] = None
    return {name: list(versions) for name, versions in found.items()}


def _without_option_files(part: object) -> object:
    """A report is passed around, and a production my.cnf is not for everybody."""
    if not isinstance(part, dict):
        return part
    hidden = ("files", "lines") if {"path", "files"} <= part.keys() else ()
    return {key: _without_option_files(value) for key, value in part.items() if key not in hidden}


def matrix_text(study: Study) -> str:
    """Empty for imported logs."""
    if not (matrix := study.matrix):
        return ""
    builds = _versions(study.measurements, "build", "server_version")
    allocators = _versions(study.measurements, "allocator", "allocator_version")
    resolved = matrix.model_copy(
        update={
            section: {
                name: pinned(entry, found.get(name, ())) for name, entry in getattr(matrix, section).items()
            }
            for section, found in (("builds", builds), ("allocators", allocators))
        }
    )
    sysbench = dict.fromkeys(m.notes.get("sysbench_version") for m in study.measurements if m.proven)
    comments = [
        *(f"The build {name} was {' and '.join(found)}." for name, found in builds.items()),
        *(f"The allocator {name} was {' and '.join(found)}." for name, found in allocators.items()),
        *(f"sysbench was {version}." for version in sysbench if version),
    ]
    content = _without_option_files(resolved.model_dump(mode="json", exclude_defaults=True))
    assert isinstance(content, dict)
    return "".join(f"# {printable(line)}\n" for line in comments) + yaml_text.for_matrix(
        {"name": matrix.name, **content}
    )
