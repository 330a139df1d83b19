"""What the findings of explain and of bisect have in common."""

from benchlab.report.findings import as_change
from benchlab.report.wording import counted, percent
from benchlab.stats.compare import compare_within
from benchlab.stats.warnings import Rank
from benchlab.study.search.gap import Gap
from benchlab.study.search.steps import Steps

_CUT_SHORT = "The budget ended before the search did. The same command resumes it."


def gap_sentence(steps: Steps, gap: Gap | None, baseline: str, other: str) -> str:
    title = steps.metric.title
    if not gap:
        return f"The gap in {title} is not known yet, since that takes two rounds."
    figures = f"{as_change(gap.ratio)} in {title}"
    if gap.is_clear:
        return f"Against {baseline}, {other} has {figures}."
    if gap.is_ruled_out:
        return f"There is no gap of over {percent(gap.threshold)}: against {baseline}, {other} has {figures}."
    return (
        f"There is no clear gap: against {baseline}, {other} has {figures}. "
        "More rounds or a longer duration may show one."
    )


def warnings(steps: Steps, gap: Gap | None) -> list[str]:
    """Those of the study that measured the gap, and the failures that later steps got by without."""
    ranked = compare_within(gap.study).ranked_warnings if gap else []
    found = [*[_CUT_SHORT] * steps.is_cut_short, *(each.text for each in ranked if each.rank < Rank.NOTE)]
    for step in steps.taken.values():
        measurements = step.study.measurements if step.study else []
        lost = [m for m in measurements if m.status.is_failure and m.cell["config"] in step.readings.logs]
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
