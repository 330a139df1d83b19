"""The findings of `bisect`."""

from collections.abc import Iterator

from benchlab.core.units import counted
from benchlab.report.formats.sections import Row, Section
from benchlab.report.searches import search
from benchlab.report.searches.findings import Findings, as_change, as_share, ratio_data
from benchlab.report.wording import some
from benchlab.study.search.bisect import Bisection, Finding


def findings(found: Bisection) -> Findings:
    steps, history, gap = found.steps, found.history, found.gap
    good, bad = (history[place].name for place in found.neighbours)
    is_pinned = found.finding is Finding.STEP
    is_narrowed = found.finding is Finding.UNFINISHED and bool(gap and gap.is_clear)
    conclusion = _conclusion(found, good, bad)
    answer = " ".join(
        filter(None, [search.gap_sentence(steps, gap, history[0].name, history[-1].name), conclusion])
    )
    # A reader of the JSON sees why no build is named.
    unpinned = [] if is_pinned or is_narrowed else [conclusion or answer]
    warnings = [*search.warnings(steps, gap.study if gap else None), *_warnings(found)]
    data = {
        "metric": steps.metric.name,
        "finding": found.finding.value,
        "last_good": good if is_pinned or is_narrowed else None,
        "first_bad": bad if is_pinned or is_narrowed else None,
        **ratio_data(found.ratio if is_pinned else gap.ratio if gap else None),
        "gap": ratio_data(gap.ratio if gap else None),
        "probes": {history[place].name: level for place, level in sorted(found.levels.items())},
        "skipped": {history[place].name: why for place, why in sorted(found.skipped.items())},
        "answer": answer,
        "warnings": [*unpinned, *warnings],
        **search.effort_data(steps),
    }
    title = f"{steps.plan.matrix.name}: {counted(len(history), 'build')}, {search.effort(steps)}"
    return Findings(title, warnings, [_probes(found)] if gap and gap.is_clear else [], [answer], data)


def _conclusion(found: Bisection, good: str, bad: str) -> str:
    if found.finding is Finding.STEP and found.ratio and found.share:
        where = f"The last good build is {good}, and the first bad one is {bad}."
        if hidden := found.neighbours[1] - found.neighbours[0] - 1:
            failed = counted(hidden, "build")
            where = f"The change lies after {good} and no later than {bad}; {failed} between them failed."
        return (
            f"{where} On fresh rounds that step is "
            f"{as_change(found.ratio)}, which is {as_share(found.share)} of the whole change."
        )
    if found.finding is Finding.GRADUAL and found.share:
        return (
            "The change is gradual, or comes in several steps, so no one build is to blame. It passes its "
            f"half-way point from {good} to {bad}, and that step is only {as_share(found.share)} of it."
        )
    if found.finding is Finding.UNCLEAR:
        return (
            f"The search led to the step from {good} to {bad}, but fresh rounds did not confirm it as "
            "most of the change. The change may be gradual. More rounds or a longer duration may tell."
        )
    if found.finding is Finding.UNFINISHED and found.gap and found.gap.is_clear:
        return f"So far, and not confirmed, the change lies after {good} and no later than {bad}."
    return ""


def _warnings(found: Bisection) -> Iterator[str]:
    for place, why in sorted(found.skipped.items()):
        yield f"{found.history[place].name} was skipped: {why}"
    good, bad = found.neighbours
    if hidden := [found.history[place].name for place in range(good + 1, bad) if place in found.skipped]:
        yield f"The change may also have come with {some(hidden, 10)}, which could not be measured."
    if found.gap and found.gap.is_clear and found.gap.cost < 1:
        yield f"The bad end is the better one in {found.steps.metric.title}, so this search is for a gain."


def _probes(found: Bisection) -> Section:
    rows = [
        Row([found.history[place].name, f"{found.levels[place]:.0%}" if place in found.levels else "skipped"])
        for place in sorted({*found.levels, *found.skipped})
    ]
    note = "Each ran beside the good end. 0% is like the good end, and 100% is like the bad one."
    return Section("Builds that were tried", rows, ["build", "share of the change"], note)
