"""The upgrade gate: does every cell rule out a loss past the threshold?"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from benchlab.stats.verdicts import Comparison, Verdict


class Gate(IntEnum):
    """The values are the exit statuses of `compare`."""

    PASSED = 0
    FAILED = 1
    UNSURE = 3


@dataclass(frozen=True)
class Ruling:
    gate: Gate
    failed: list[Comparison]
    unsure: list[Comparison]


def rule(
    cells: Iterable[Comparison], headlines: Iterable[Comparison], two_studies: bool, incomplete: bool
) -> Ruling:
    ruled = [(row, _rule_cell(row, two_studies)) for row in cells]
    failed = [row for row, gate in ruled if gate is Gate.FAILED]
    failed = failed or [row for row in headlines if row.verdict == Verdict.SLOWER]
    unsure = [row for row, gate in ruled if gate is Gate.UNSURE]
    # A damaged file may have held a crash, and so may a round that has yet to run.
    passed = not unsure and not incomplete and any(gate is Gate.PASSED for _, gate in ruled)
    return Ruling(Gate.FAILED if failed else Gate.PASSED if passed else Gate.UNSURE, failed, unsure)


def _rule_cell(row: Comparison, two_studies: bool) -> Gate | None:
    """None where there is no loss to rule out, because one side was never meant to run."""
    new, old = row.pairs[0].new, row.pairs[0].old
    if new.failures or row.verdict == Verdict.SLOWER:
        return Gate.FAILED
    if row.verdict == Verdict.NO_BASELINE:
        by_design = old.skipped if old else not row.pairs[0].ambiguous
        return None if by_design or new.skipped else Gate.UNSURE
    if row.verdict != Verdict.BROKEN:
        return Gate.PASSED if row.loss_ruled_out else Gate.UNSURE
    if new.skipped and not two_studies:
        return Gate.UNSURE if old and old.labels.get("build") != new.labels.get("build") else None
    return Gate.UNSURE if new.planned and not two_studies else Gate.FAILED
