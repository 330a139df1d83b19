"""What the findings of the searches have in common."""

import shlex

from benchlab.core.units import counted
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.report.searches.findings import as_change
from benchlab.report.wording import change, describe, percent
from benchlab.results.figures.slices import misled
from benchlab.results.model import Study
from benchlab.stats.compare import compare_within
from benchlab.stats.verdicts import Verdict
from benchlab.stats.warnings.warnings import Rank
from benchlab.study.search.gap import Gap
from benchlab.study.search.steps import Steps

_CUT_SHORT = "The budget ended before the search did. The same command resumes it."


def gap_sentence(steps: Steps, gap: Gap | None, baseline: str, other: str) -> str:
    title = steps.metric.title
    if not gap:
        return f"The gap in {title} is not known yet, since that takes two rounds."
    cells = compare_within(gap.study, threshold=gap.threshold).judged_cells
    mean = f", averaged over {len(cells)} cells" if len(cells) > 1 else ""
    figures = f"{as_change(gap.ratio)} in {title}{mean}"
    if gap.is_clear:
        return f"Against {baseline}, {other} has {figures}."
    if mean and (apart := [row for row in cells if row.verdict in (Verdict.FASTER, Verdict.SLOWER)]):
        row = max(apart, key=lambda row: (row.verdict == Verdict.SLOWER, abs((row.ratio or 1) - 1)))
        chosen = [
            word
            for axis in CLIENT_AXES
            if axis in row.cell
            for word in ("--set", f"axes.{axis}={row.cell[axis]}")
        ]
        return (
            f"Against {baseline}, {other} has {figures}, which hides {change(row.ratio)} at "
            f"{describe(row.cell, CLIENT_AXES)}. "
            f"To search that cell, add {shlex.join(chosen)} and another --out."
        )
    if gap.is_ruled_out:
        return f"There is no gap of over {percent(gap.threshold)}: against {baseline}, {other} has {figures}."
    if not gap.ratio.low <= 1 <= gap.ratio.high:
        return (
            f"Against {baseline}, {other} has {figures}; whether that passes {percent(gap.threshold)} is not "
            "yet clear. More rounds or a longer duration may settle it."
        )
    return (
        f"There is no clear gap: against {baseline}, {other} has {figures}. "
        "More rounds or a longer duration may show one."
    )


def warnings(steps: Steps, study: Study | None) -> list[str]:
    """Those of the study that the answer rests on, and the failures that later steps got by without."""
    ranked = compare_within(study).ranked_warnings if study else []
    found = [*[_CUT_SHORT] * steps.is_cut_short, *(each.text for each in ranked if each.rank < Rank.NOTE)]
    for step in steps.taken.values():
        measurements = step.study.measurements if step.study else []
        lost = [m for m in measurements if m.status.is_failure and m.cell["config"] in step.readings.logs]
        if steps.in_slices and step.folder != steps.folder and (why := misled(measurements)):
            found.append(f"Slices may mislead in {step.folder}, because {why}. Try `interleave: starts`.")
        if lost:
            found.append(
                f"In {step.folder}, {counted(len(lost), 'measurement')} went wrong and that round was left "
                f"out ({lost[-1].status}: {lost[-1].reason})."
            )
    return found


def effort(steps: Steps) -> str:
    how = "in slices" if steps.in_slices else "in whole starts"
    return f"{counted(len(steps.taken), 'step')} and {counted(steps.starts, 'start')} of a server, {how}"


def effort_data(steps: Steps) -> dict[str, object]:
    return {
        "finished": not steps.is_cut_short,
        "starts": steps.starts,
        "folders": [str(folder) for folder in steps.taken],
    }
