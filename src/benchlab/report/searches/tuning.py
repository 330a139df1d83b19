"""The findings of `tune`."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator

from benchlab.catalog.options.durability import risks
from benchlab.catalog.options.no_effect import why_idle
from benchlab.core.units import counted
from benchlab.plan.my_cnf.my_cnf import cnf_value
from benchlab.report.searches import search
from benchlab.report.searches.findings import Findings, as_change, ratio_data
from benchlab.report.tables.tuned import table
from benchlab.report.wording import percent, some
from benchlab.results.tuned import Share, TunedSetting, TuneFile
from benchlab.stats.compare import compare_within
from benchlab.stats.intervals import ALPHA
from benchlab.stats.ranking.best import NoBest
from benchlab.stats.shares import Interval
from benchlab.stats.verdicts import DEFAULT_THRESHOLD, Verdict
from benchlab.study.search.tune.bench import TUNED, UNTUNED
from benchlab.study.search.tune.space import shown
from benchlab.study.search.tune.tuning import Tuning

_MOST_FAULTS = 3


def record(found: Tuning) -> TuneFile:
    return {
        "study": str(found.study.folder.relative_to(found.steps.folder)) if found.study else "",
        "metric": found.steps.metric.name,
        "answer": " ".join(_answer(found)),
        "changes": _changes(found),
        "shares": _shares(found),
        "warnings": list(_warnings(found)),
    }


def findings(found: Tuning) -> Findings:
    steps, tuned = found.steps, record(found)
    data = {**tuned, **ratio_data(_ratio(found) if found.changes else None), **search.effort_data(steps)}
    title = f"{steps.plan.matrix.name}: {search.effort(steps)}"
    threshold = ["--threshold", percent(found.threshold)] * (found.threshold != DEFAULT_THRESHOLD)
    by_name = ["--variant", f"config={TUNED}"] * isinstance(found.verdict, NoBest)
    command = shlex.join(["benchlab", "recipe", str(steps.folder), "-o", "recipe", *threshold, *by_name])
    advice = f"`{command}` writes the files that deploy this:" if found.changes else ""
    my_cnf = list(_my_cnf(tuned["changes"]))
    return Findings(title, tuned["warnings"], [table(tuned)], [tuned["answer"]], data, advice, my_cnf)


def _ratio(found: Tuning) -> Interval | None:
    """The very figure that `compare` gives of the confirmation."""
    rows = compare_within(found.study).judged_variants if found.study and found.verdict else []
    return next((Interval(row.ratio, *row.bounds) for row in rows if row.ratio and row.bounds), None)


def _lines(found: Tuning, name: str) -> dict[str, str]:
    assert found.exploration
    return found.exploration.bench.space.lines(name, found.candidate[name])


def _changes(found: Tuning) -> dict[str, TunedSetting]:
    untuned = found.exploration.bench.space.untuned if found.exploration else {}
    return {
        option: {"baseline": shown(option, untuned.get(option, "")), "tuned": value}
        for name in found.changes
        for option, value in _lines(found, name).items()
    }


def _shares(found: Tuning) -> list[Share]:
    """Of the gain's logarithm, so that they add up."""
    worths = {name: found.worths[name] for name in found.changes}
    gains = {name: max(worth.gain.log_ratio, 0) if worth.gain else 0 for name, worth in worths.items()}
    sign, shares = 1 if found.steps.metric.more_is_better else -1, list[Share]()
    for name in sorted(worths, key=lambda name: -gains[name]):
        gain, ratio, low, high = worths[name].gain, None, None, None
        if gain and (margin := gain.margin(ALPHA)) is not None:
            low, ratio, high = (math.exp(sign * gain.log_ratio + way * margin) for way in (-1, 0, 1))
        shares.append(
            {
                "settings": list(_lines(found, name)),
                "share": gains[name] / sum(gains.values()) if gains[name] else None,
                "ratio": ratio,
                "low": low,
                "high": high,
                "needed": worths[name].needed,
            }
        )
    return shares


def _answer(found: Tuning) -> Iterator[str]:
    ratio, title, fault = _ratio(found), found.steps.metric.title, found.untuned_fault
    candidate = some([f"{name} = {value}" for name, value in found.candidate.items()] or [""], 6)
    if found.changes:
        count = len(found.changes)
        gives = f"{counted(count, 'change')} give{'s' * (count == 1)}"
        yield f"{gives} {as_change(ratio)} in {title}, on fresh rounds." if ratio else f"{gives} a pass."
        yield from _side_effects(found)
        if fault:
            yield f"The tuned server keeps within the limits. On the untuned one, {fault.why}."
    elif found.steps.is_cut_short:
        yield "There is no answer yet." + f" The best so far, not confirmed, is {candidate}." * bool(
            candidate
        )
    elif fault and not (found.exploration and found.exploration.bench.passed):
        yield f"Nothing that was tried keeps within the limits. On the untuned server, {fault.why}."
    elif found.verdict:
        yield f"No change is clearly better. The best candidate was {candidate}."
        yield from [f"On fresh rounds it gave {as_change(ratio)} in {title}."] if ratio else []
        if isinstance(found.verdict, NoBest):
            yield f"It is not recommended, because {found.verdict.reason}."
        else:
            yield f"It is not recommended: {'; '.join(found.verdict.evidence)}."
    elif found.exploration:
        bench = found.exploration.bench
        yield f"No change is better: none of {counted(len(bench.space.scales), 'setting')} showed a gain"
        yield f"of over {percent(found.threshold)} in {title}."
        if (unseen := 2 * bench.effects().noise) > found.threshold:
            yield f"At this noise, one of about {unseen:.0%} can be missed; more rounds or time can show it."
        if out := len(bench.faults.keys() - {UNTUNED}):
            yield f"That leaves aside {counted(out, 'trial')} that the warnings rule out."
    if fault and not found.changes and found.exploration and found.exploration.bench.passed:
        yield f"On the untuned server, {fault.why}."


def _side_effects(found: Tuning) -> Iterator[str]:
    """A smaller pool saves memory at a price in speed, and a larger one the other way round."""
    assert found.study
    for judged in compare_within(found.study).judged:
        for row in (
            row for metric, rows in judged.overall.items() if metric != judged.metric for row in rows
        ):
            if row.verdict is Verdict.SLOWER and row.ratio and row.bounds:
                yield f"The price is {as_change(Interval(row.ratio, *row.bounds))} in {row.metric.title}."


def _warnings(found: Tuning) -> Iterator[str]:
    yield from (f"This trades away durability: {risk}." for risk in risks(dict(found.changes)))
    yield from search.warnings(found.steps, found.study if found.verdict else None)
    if not (exploration := found.exploration):
        return
    space, faults = exploration.bench.space, exploration.bench.faults
    if not found.steps.is_cut_short and len(exploration.heats) < exploration.batches:
        yield (
            f"The budget allowed {len(exploration.heats)} of {exploration.batches} batches of trials, "
            "so a gain may have been missed. The same command goes on."
        )
    yield from (f"{why}." for name in space.scales if (why := why_idle(name, space.untuned)))
    if space.too_large:
        yield f"A pool of {some(space.too_large, 6)} was not tried: a limit or the host has no room."
    for (name, value), why in exploration.refused.items():
        yield f"{name} = {value} was left out, because the server did not run with it: {why}"
    told = set(exploration.refused.values())
    others = Counter(f.kind for name, f in faults.items() if name != UNTUNED and f.why not in told)
    for why, count in others.most_common(_MOST_FAULTS):
        yield f"Ruled out {counted(count, 'trial')}: {why}."


def _my_cnf(changes: dict[str, TunedSetting]) -> Iterator[str]:
    values = {name: each["tuned"] for name, each in changes.items()}
    if allocator := values.pop("allocator", None):
        yield f"# Run mysqld with the allocator {allocator}."
    if size := values.pop("thread_pool_size", None):
        handling = "one-thread-per-connection" if size == "off" else "pool-of-threads"
        values |= {"thread_handling": handling} | ({} if size == "off" else {"thread_pool_size": size})
    yield from ["[mysqld]"] * bool(values)
    yield from (f"{name} = {cnf_value(value)}" for name, value in values.items())
