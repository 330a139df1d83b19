"""The warnings of all measurements, merged into one for each cause."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchlab.host.proof.options import PASSED_OVER
from benchlab.plan.cell_phrases import listed
from benchlab.results.figures.capacity import GENERATOR_LIMIT
from benchlab.results.figures.statements import FEW_SQL_ERRORS, LATE_LOG, SQL_ERRORS
from benchlab.results.warnings.accounting import OTHER_CLIENTS
from benchlab.stats.cells import Cell
from benchlab.stats.warnings.warnings import Rank, RankedWarning, WhichCells

# The kinds that make a verdict meaningless, with the reason that a void comparison gives.
VOIDING = {
    "little sql": "the server did little of the work that sysbench counted",
    "idle threads": "some of sysbench's threads were idle or quit early",
    "summary disagrees": "sysbench's summary disagrees with its interval lines",
    "partial summary": "sysbench's summary covers only part of the run",
    "sliced writes": "the workload wrote, which slices do not measure fairly",
    GENERATOR_LIMIT: "the load generator was at its limit, so the capacity is not the server's",
}
_RANKS = {
    **dict.fromkeys(VOIDING, Rank.VOIDS),
    **dict.fromkeys(
        ("swapping", "stolen cpu", "other load", OTHER_CLIENTS, "client cpu", "rate"), Rank.SKEWS
    ),
    **dict.fromkeys(("busy load host", "round trips", "full link", "lost packets", "outage"), Rank.SKEWS),
    **dict.fromkeys(("slices overlap", "sliced reads"), Rank.SKEWS),
    **dict.fromkeys((PASSED_OVER, "redo log", "missed rows", "forced shutdown"), Rank.SKEWS),
    **dict.fromkeys(
        (SQL_ERRORS, LATE_LOG, "other sql", "emptied table", "package update", "mixed engines"), Rank.SKEWS
    ),
    **dict.fromkeys(
        ("percentile", "impossible interval", "no profile", "few samples", "bulk insert", FEW_SQL_ERRORS),
        Rank.NOTE,
    ),
}
# The number of an error or a signal names the cause, so it is kept.
_FIGURE = re.compile(
    r"(?P<kept>(?:error|signal|status|code)\W+\d+)"
    r"|(?<![A-Za-z_\d])\d+(?:[.,]\d+)*(?: ?[KMGT]i?B| B\b| bytes)?",
    re.IGNORECASE,
)


def without_figures(text: str) -> str:
    """Messages with one cause differ only in their figures, so they come out the same."""
    return _FIGURE.sub(lambda match: match["kept"] or "#", text)


@dataclass
class _Cause:
    measurements: set[int] = field(default_factory=set)
    cells: dict[Cell, None] = field(default_factory=dict)
    texts: dict[str, None] = field(default_factory=dict)


def of_measurements(cells: list[Cell], which: WhichCells) -> Iterator[RankedWarning]:
    causes: dict[tuple[str, str], _Cause] = defaultdict(_Cause)
    for cell in cells:
        for m in cell.measurements:
            for warning in m.warnings:
                cause = causes[warning.kind, warning.text if warning.kind == PASSED_OVER else ""]
                cause.measurements.add(id(m))
                cause.cells[cell] = cause.texts[warning.text] = None
    # Each option that was passed over is named, and those of the same measurements share a line.
    merged: dict[tuple[str, frozenset[int]], _Cause] = {}
    for (kind, _), cause in causes.items():
        merged.setdefault((kind, frozenset(cause.measurements)), cause).texts |= cause.texts
    total = sum(len(cell.measurements) for cell in cells)
    for (kind, found), cause in sorted(merged.items(), key=lambda item: -len(item[0][1])):
        count = f"{len(found):,} of {total:,} measurements"
        said = "; ".join(cause.texts) if kind == PASSED_OVER else _examples(list(cause.texts))
        if kind in (SQL_ERRORS, FEW_SQL_ERRORS):
            said = (
                "some transactions failed, and count in no throughput or latency; see the table of SQL errors"
            )
        yield RankedWarning(
            _RANKS.get(kind, Rank.UNSTEADY),
            f"In {count}, from {which.of(cause.cells)}: {said.removesuffix('.')}.",
        )


def _examples(texts: list[str]) -> str:
    firsts: dict[str, str] = {}
    for text in texts:
        firsts.setdefault(without_figures(text), text)
    return listed(firsts.values(), 3, "; ", "; ") + (" (for example)" if len(firsts) < len(texts) else "")
