"""The findings of `explain`."""

from collections.abc import Iterator

from benchlab.catalog.options.variables import risk
from benchlab.core.options import lines
from benchlab.core.units import counted
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.plan.my_cnf.my_cnf import cnf_value
from benchlab.report.formats.sections import Row, Section
from benchlab.report.searches import search
from benchlab.report.searches.findings import Findings, as_share, ratio_data
from benchlab.report.tables import statement_tables
from benchlab.report.wording import Names, change, describe, figure, some
from benchlab.stats import per_query
from benchlab.stats.compare import compare_within
from benchlab.study.search.explain import Cause, Explanation
from benchlab.study.search.halving import LEAST_SHARE
from benchlab.study.search.settings import Setting, SettingKind

_MOST_ROWS = 12
_MOST_CELLS = 4


def findings(found: Explanation) -> Findings:
    steps, gap = found.steps, found.gap
    warnings = [*search.warnings(steps, gap.study if gap else None), *found.warnings, *_risks(found)]
    answer = " ".join(
        [search.gap_sentence(steps, gap, found.baseline.name, found.other.name), *_account(found)]
    )
    my_cnf = list(_my_cnf(found))
    data = {
        "metric": steps.metric.name,
        "baseline": found.baseline.name,
        "other": found.other.name,
        "gap": ratio_data(gap.ratio if gap else None),
        "causes": [_cause_data(found, cause) for cause in found.causes],
        "unexplained": found.unexplained,
        "differences": _values(found, found.differences),
        "my_cnf": my_cnf,
        "answer": answer,
        "warnings": warnings,
        **search.effort_data(steps),
    }
    title = f"{steps.plan.matrix.name}: {search.effort(steps)}"
    sections = [*_what_moved(found), _causes(found)]
    return Findings(title, warnings, sections, [answer], data, _advice(found), my_cnf)


def _values(found: Explanation, settings: list[Setting]) -> dict[str, dict[str, str | None]]:
    sides = {"baseline": found.baseline.name, "other": found.other.name}
    return {s.name.lower(): {key: s.values[name].shown for key, name in sides.items()} for s in settings}


def _cause_data(found: Explanation, cause: Cause) -> dict[str, object]:
    share = cause.share
    return {
        "options": _values(found, cause.settings),
        "share": share.value,
        "low": share.low,
        "high": share.high,
    }


def _account(found: Explanation) -> Iterator[str]:
    if found.unexplained is None:
        return
    for cause in found.causes:
        names = [setting.name for setting in cause.settings]
        subject = f"{some(names, 4)} together account" if len(names) > 1 else f"{names[0]} accounts"
        yield f"{subject} for {as_share(cause.share)} of that."
    rest = "in settings that the search could not single out"
    if not found.baseline.has_the_code_of(found.other):
        rest = f"in the code, or {rest}"
    if not found.differences:
        yield f"The servers differ in no setting that can be moved. The gap is {rest}."
    elif not found.causes:
        yield f"None of the {counted(len(found.differences), 'difference')} was confirmed as a cause."
        yield f"The gap is {rest}."
    elif found.unexplained >= LEAST_SHARE:
        yield f"The other {found.unexplained:.0%} is {rest}."


def _causes(found: Explanation) -> Section:
    sides = [found.baseline.name, found.other.name]
    rows = [
        Row(
            [
                ("with " if place else "") + setting.name,
                *(_shown(setting.values[side].shown) for side in sides),
                "" if place else f"{cause.share.value:.0%}",
                "" if place else f"{cause.share.low:.0%} to {cause.share.high:.0%}",
            ]
        )
        for cause in found.causes
        for place, setting in enumerate(cause.settings)
    ]
    note = (
        f"The servers differ in {counted(len(found.differences), 'setting')}. These were confirmed on fresh "
        "rounds, and the 95% confidence applies to all the intervals together."
    )
    return Section("Causes", rows, ["setting", *sides, "share", "interval"], note, words=(0, 1, 2))


def _shown(value: str | None) -> str:
    return "unset" if value is None else value or '""'


def _what_moved(found: Explanation) -> Iterator[Section]:
    if not (found.gap and found.gap.is_clear):
        return
    outcome = compare_within(found.gap.study)
    sides = [found.baseline.name, found.other.name]
    measured = sorted((row for row in outcome.judged_cells if row.ratio), key=lambda row: row.ratio or 1)
    for row in (measured if found.gap.ratio.value < 1 else measured[::-1])[:_MOST_CELLS]:
        new, old, where = row.pairs[0].new, row.pairs[0].old, describe(row.cell, CLIENT_AXES)
        assert old
        note = (
            "These moved by a tenth or more, in every round. They are hints, and were not tested as causes."
        )
        yield _table(
            f"Status counters per query: {where}", "counter", sides, per_query.counters(old, new), note
        )
        if found.gap.cost > 1:
            gained = per_query.functions(old, new)
        else:
            gained = [per_query.PerQuery(f.name, f.new, f.old) for f in per_query.functions(new, old)]
        note = f"These gained most on {found.sides[0].name}. A function's callees are not counted in it."
        yield _table(f"CPU per query, in µs: {where}", "function", sides, gained, note)
    yield from statement_tables.tables(outcome, Names(outcome))


def _table(title: str, what: str, sides: list[str], found: list[per_query.PerQuery], note: str) -> Section:
    rows = [
        Row(
            [
                row.name,
                figure("", row.old),
                figure("", row.new),
                change(row.new / row.old if row.old else None),
            ]
        )
        for row in found[:_MOST_ROWS]
    ]
    return Section(title, rows, [what, *sides, "change"], note)


def _to_change(found: Explanation) -> list[Setting]:
    return [setting for cause in found.causes if cause.is_on_worse_side for setting in cause.settings]


def _risks(found: Explanation) -> Iterator[str]:
    worse, better = found.sides
    for setting in _to_change(found):
        value = setting.values[better.name].shown
        if what := risk(setting.name, value):
            yield f"{setting.name} = {value} trades away durability: {what}."
    for cause in (cause for cause in found.causes if not cause.is_on_worse_side):
        yield (
            f"{worse.name} does not take the other's {some([s.name for s in cause.settings])}, so that share "
            f"was measured on {better.name}, and no line wins it back."
        )


def _advice(found: Explanation) -> str:
    if not _to_change(found):
        return ""
    if not found.won_back:
        return f"On {found.sides[0].name}, each wins back its share, but they were not confirmed together:"
    return f"On {found.sides[0].name}, this wins back {as_share(found.won_back)} of the gap:"


def _my_cnf(found: Explanation) -> Iterator[str]:
    better, settings = found.sides[1], _to_change(found)
    for setting in settings:
        value = setting.values[better.name]
        if setting.kind is SettingKind.ALLOCATOR:
            yield f"# Run mysqld with the allocator {value.shown}."
        elif setting.kind is SettingKind.CPUS:
            yield f"# Run mysqld with `cpus: {value.shown}`."
        elif setting.kind is SettingKind.ENVIRONMENT:
            variable = (
                f"without {setting.name}" if value.shown is None else f"with {setting.name}={value.shown}"
            )
            yield f"# Run mysqld {variable} in its environment."
    options = [setting for setting in settings if setting.kind is SettingKind.OPTION]
    if options:
        yield "[mysqld]"
    for setting in options:
        value = setting.values[better.name]
        if what := risk(setting.name, value.shown):
            yield f"# This trades away durability: {what}."
        if not value.lines:
            yield f"# Remove {setting.name}."
        for name, each in lines(value.lines):
            yield name if each is None else f"{name} = {cnf_value(each)}"
