"""The findings of `trend`."""

import math
from collections import defaultdict
from collections.abc import Iterator

from benchlab.core.units import counted
from benchlab.plan.cell_phrases import listed, values_by_axis
from benchlab.report.formats.sections import Row, Section
from benchlab.report.searches.findings import Findings
from benchlab.report.wording import capital, change, describe, percent, some
from benchlab.stats.cells import spell
from benchlab.stats.trend.change_points import FEWEST_POINTS
from benchlab.stats.trend.trend import LevelChange, Point, Series, Trend
from benchlab.stats.trend.trend_gate import lacks

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 30
_MOST_NAMED = 3
# A chart spans at least this, so that noise looks like noise.
_LEAST_SPAN = 0.2


def series_names(trend: Trend) -> list[str]:
    values = values_by_axis(series.axes for series in trend.series)
    axes = [
        axis for axis in values if len(values[axis]) > 1 or axis in (*trend.baseline, "workload", "threads")
    ]
    is_mixed = len({series.points[0].when.is_sliced for series in trend.series}) > 1
    return [
        describe(series.axes, axes) + (", in slices" if is_mixed and series.points[0].when.is_sliced else "")
        for series in trend.series
    ]


def followed(trend: Trend, series: Series) -> str:
    return series.metric.title + (f" against {spell(trend.baseline)}" if trend.baseline else "")


def point_figure(trend: Trend, series: Series, point: Point) -> str:
    if point.value is None:
        return "no result"
    return change(point.value) if trend.baseline else series.metric.spell(point.value)


def findings(trend: Trend) -> Findings:
    named = list(zip(series_names(trend), trend.series, strict=True))
    changes = sorted(
        ((name, series, each) for name, series in named for each in series.changes),
        key=lambda found: found[2].point.when.seconds,
    )
    overview = Section(
        capital(some(dict.fromkeys(followed(trend, series) for series in trend.series))),
        [
            Row(
                [
                    name,
                    _bars(s),
                    str(len(s.measured)),
                    *(point_figure(trend, s, s.points[i]) for i in (0, -1)),
                ]
            )
            for name, s in named
        ],
        ["cell", "latest studies", "studies", "first", "last"],
    )
    table = Section(
        "Changes",
        [_change_row(name, each) for name, _, each in changes],
        ["cell", "date", "folder", "change", "what changed there"],
        "Each folder is the first at the new level.",
        words=(0, 2, 4),
    )
    latest = list(_latest(trend, named))
    answer = " ".join([*latest, *_changes(trend, named, is_whole=not latest)])
    data: dict[str, object] = {
        "baseline": dict(trend.baseline),
        "changes": [_change_data(series, each) for _, series, each in changes],
        "series": [_series_data(series) for series in trend.series],
        "answer": answer,
        "warnings": trend.warnings,
    }
    count, first, last = len(trend.studies), trend.studies[0].day, trend.studies[-1].day
    title = f"{count} stud{'y' if count == 1 else 'ies'}, from {first} to {last}"
    return Findings(title, trend.warnings, [overview, table], [answer], data)


def _bars(series: Series) -> str:
    points = series.points[-_MOST_BARS:]
    values = [point.value for point in points if point.value] or [1]
    span = max(max(values) - min(values), _LEAST_SPAN * max(values))
    floor = (max(values) + min(values) - span) / 2
    return "".join(_BARS[round((p.value - floor) / span * 7)] if p.value else "?" for p in points)


def _change_row(name: str, each: LevelChange) -> Row:
    what = listed(each.what_changed, 8, "; ", "; and ") if each.what_changed else "nothing that was recorded"
    when, result = each.point.when, f"{change(each.ratio)} {'worse' if each.is_worse else 'better'}"
    cells = [name, when.day, str(when.study.folder), result, what]
    return Row(cells, tones=["", "", "", "bad" if each.is_worse else "good", ""])


def _latest(trend: Trend, named: list[tuple[str, Series]]) -> Iterator[str]:
    """What is wrong with the latest study. It comes first, since the rest is only of what was measured."""
    name = {id(series): name for name, series in named}
    if trend.later_empty:
        yield f"The latest study has no measurement: {some([str(s.folder) for s in trend.later_empty])}."
    latest = f"The study of {trend.studies[-1].day}" if trend.later_empty else "The latest study"
    said: dict[str, list[str]] = defaultdict(list)
    for lack in lacks(trend):
        is_partial = lack.has_failed and lack.series.points[-1].value
        words = "has failed measurements of" if is_partial else "has no result for"
        said[words].append(f"{name[id(lack.series)]} ({lack.why})")
    yield from (f"{latest} {words} {some(cells)}." for words, cells in said.items())
    if voids := [f"{name[id(s)]} has no verdict, because {void.reason}" for s, void in trend.voids]:
        yield f"In the latest study, {some(voids)}."


def _size(ratio: float) -> str:
    return f"{abs(ratio - 1):.{0 if abs(ratio - 1) >= 0.1 else 1}%}"


def _history(trend: Trend, name: str, series: Series) -> str:
    """The changes that led to the present level, and where that stands."""
    changes, loss = series.changes, series.loss
    first = changes.index(loss.since) if loss else 0
    # A lone gain may only have undone the loss before it.
    told = changes[first:] if loss else changes[-2:]
    moves = [f"{'rose' if c.ratio > 1 else 'fell'} by {_size(c.ratio)} on {c.point.when.day}" for c in told]
    if len(moves) > _MOST_NAMED:
        moves[1:-1] = [f"changed {len(moves) - 2} more times"]
    text = f"For {name}, {followed(trend, series)} {some(moves)}."
    if loss and len(told) > 1:
        level = f"{_size(loss.ratio)} {'up' if loss.ratio > 1 else 'down'}"
        when, doubt = loss.since.point.when.day, "" if loss.is_sure else ", which may be noise"
        tense = "now" if told[-1].is_worse else "still"
        return f"{text} It is {tense} {level} on its level before {when}{doubt}."
    if not series.is_worse and any(each.is_worse for each in changes):
        return f"{text} No loss of over {percent(trend.threshold)} remains."
    return text


def _changes(trend: Trend, named: list[tuple[str, Series]], is_whole: bool) -> Iterator[str]:
    changed = sorted(
        ((name, series) for name, series in named if series.changes),
        key=lambda each: (not each[1].is_worse, -abs(math.log(each[1].loss.ratio if each[1].loss else 1))),
    )
    if trend.worse:
        count = len(trend.worse)
        yield f"{counted(count, 'cell')} {'is' if count == 1 else 'are'} worse than before."
    yield from (_history(trend, name, series) for name, series in changed[:_MOST_NAMED])
    if more := changed[_MOST_NAMED:]:
        yield f"The table of changes has {counted(len(more), 'more cell')}."
    if changed:
        return
    if all(len(series.measured) < FEWEST_POINTS for _, series in named):
        yield "There are too few studies to tell whether anything changed."
    else:
        yield "No change was found." if is_whole else "The results that exist show no change."


def _change_data(series: Series, each: LevelChange) -> dict[str, object]:
    when = each.point.when
    return {
        "cell": dict(each.point.cell.axes),
        "folder": str(when.study.folder),
        "date": when.day,
        "ratio": each.ratio,
        "metric": series.metric.name,
        "worse": each.is_worse,
        "what_changed": each.what_changed,
    }


def _series_data(series: Series) -> dict[str, object]:
    points = [
        {"folder": str(p.when.study.folder), "date": p.when.day, "value": p.value} for p in series.points
    ]
    return {
        "cell": dict(series.axes),
        "metric": series.metric.name,
        "worse": series.is_worse,
        "points": points,
    }
