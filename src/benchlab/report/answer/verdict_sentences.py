"""How each variant stands against its baseline, in sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from benchlab.catalog.metrics import CAPACITY, Metric
from benchlab.core.units import counted
from benchlab.report.answer.readings import MAY_BE_NOISE, SOMEWHAT, Reading, reading
from benchlab.report.wording import (
    TOO_FEW_ROUNDS,
    Names,
    capital,
    change,
    direction,
    interval,
    is_speed,
    percent,
    some,
)
from benchlab.stats.cells import key_of
from benchlab.stats.compare import Comparisons, Judged
from benchlab.stats.intervals import MOST_ROUNDS
from benchlab.stats.verdicts import CPU, LATENCY, QPS, RSS, Comparison, Verdict

_MOST_NAMED = 3


class _Clause(NamedTuple):
    """A sentence as it would stand inside another, with no capital and no full stop."""

    text: str
    begins_with_name: bool = False  # which keeps its case

    def sentence(self, opening: str = "") -> str:
        if opening:
            return f"{capital(opening)}, {self.text}."
        return f"{self.text if self.begins_with_name else capital(self.text)}."


def sentences(outcome: Comparisons, judged: Judged, rows: list[Comparison], names: Names) -> list[str]:
    """`rows` are those of `judged.variants` to speak of."""
    is_one = len({names.setting(row.cell) for row in judged.variants}) == 1
    first, *rest = (_one_setting if is_one else _many_settings)(outcome, judged, rows, names)
    rest += _also_settled(judged, rows, names, is_one)
    return [first.sentence(_which_cells(outcome, judged)), *(clause.sentence() for clause in rest)]


def _which_cells(outcome: Comparisons, judged: Judged) -> str:
    """Empty if the verdicts are about all."""
    overloaded = [row.pairs[0].overloaded for row in judged.cells]
    if any(overloaded) and not all(overloaded):
        return "where both sides kept up"
    if len(outcome.judged) > 1:
        return "at full speed" if judged.metric.is_throughput else "at fixed rates"
    return ""


def _also_settled(
    judged: Judged, rows: list[Comparison], names: Names, is_one_setting: bool
) -> Iterator[_Clause]:
    """What clearly differs in another metric, for the variants of which the answer has said little."""
    same = [row for row in rows if row.verdict == Verdict.SAME]
    told = {key_of(same[0].cell)} if is_one_setting and len(same) == 1 else set()
    undecided = {key_of(row.cell) for row in rows if row.verdict in (Verdict.SAME, Verdict.INCONCLUSIVE)}
    for metric in (QPS, RSS, LATENCY, CPU):
        if metric is judged.metric or (metric.is_throughput and judged.metric.is_throughput):
            continue
        if judged.metric.name == CAPACITY and metric is not RSS:
            continue  # each side ran at a rate of its own
        # A gain in anything else is no news to rely on if throughput paid for it.
        wanted = {key_of(row.cell) for row in rows} if metric is QPS else undecided
        settled = [
            row
            for row in judged.overall[metric]
            if row.verdict in (Verdict.FASTER, Verdict.SLOWER)
            and key_of(row.cell) in (wanted - told if metric is RSS else wanted)
        ]
        parts = [
            f"{'higher' if (row.ratio or 1) > 1 else 'lower'} with {names.variant(row.pairs[0].new.labels)} "
            f"({change(row.ratio)})"
            for row in sorted(settled, key=lambda row: -abs(gain(row)))
        ]
        if parts:
            yield _Clause(f"{metric.title} is clearly {some(parts)}")


def _against(row: Comparison, names: Names) -> str:
    old = next((pair.old.labels for pair in row.pairs if pair.old), {})
    return names.baseline(old)


def _side(row: Comparison, names: Names) -> str:
    return names.side(row.pairs[0].new.labels)


def _with_changes(rows: list[Comparison], names: Names) -> str:
    return some([f"{_side(row, names)} ({change(row.ratio)})" for row in rows])


def _effect(row: Comparison) -> str:
    return f"{change(row.ratio)} {row.metric.title} ({interval(row)})"


def _is(row: Comparison) -> str:
    """As in "is faster", or "has lower peak RSS"."""
    return f"is {direction(row)}" if is_speed(row.metric) else f"has {direction(row)} {row.metric.title}"


def gain(row: Comparison) -> float:
    return (row.estimate.log_ratio if row.estimate else 0) * (1 if row.metric.more_is_better else -1)


def _overlap(one: Comparison, other: Comparison) -> bool:
    return bool(
        one.bounds and other.bounds and one.bounds[0] <= other.bounds[1] and other.bounds[0] <= one.bounds[1]
    )


def _memory(outcome: Comparisons, judged: Judged, row: Comparison) -> str:
    costs = () if judged.metric is RSS else judged.overall[RSS]
    cost = next((other for other in costs if other.cell == row.cell and other.ratio), None)
    if not cost:
        return ""
    if cost.verdict == Verdict.SAME:
        return f", with peak RSS within {percent(outcome.threshold)}"
    unclear = " (which may be noise)" if reading(cost) in MAY_BE_NOISE else ""
    return f", with {change(cost.ratio)} peak RSS{unclear}"


def _by_how_much(row: Comparison, threshold: float) -> str:
    """For a difference that is sure, but may be too small to matter."""
    assert row.bounds
    least, most = sorted(abs(bound - 1) for bound in row.bounds)
    what = f" in {row.metric.title}" if is_speed(row.metric) else ""
    return f"by {least:.1%} to {most:.1%}{what}; whether that passes {percent(threshold)} is not yet clear"


def _one_setting(
    outcome: Comparisons, judged: Judged, variants: list[Comparison], names: Names
) -> Iterator[_Clause]:
    rows, title = sorted((row for row in variants if row.ratio), key=gain, reverse=True), judged.metric.title
    if not rows:
        yield _Clause(f"no variant has all the results that a comparison of {title} with the baseline needs")
        return
    old = _against(rows[0], names)
    found = {each: [row for row in rows if reading(row) is each] for each in Reading}
    for each, ranked in (
        (Reading.BETTER, found[Reading.BETTER]),
        (Reading.WORSE, found[Reading.WORSE][::-1]),
    ):
        if not ranked:
            continue
        most, *others = ranked
        figures = _effect(most) + _memory(outcome, judged, most)
        yield _Clause(f"{_side(most, names)} {_is(most)} than {old}: {figures}", begins_with_name=True)
        if others:
            is_close = each is Reading.BETTER and all(_overlap(row, most) for row in others)
            unranked = ", but too close to the best to rank" if is_close else ""
            yield _Clause(f"also {direction(most)}: {_with_changes(others, names)}{unranked}")
    somewhat = [*found[Reading.SOMEWHAT_WORSE][::-1], *found[Reading.SOMEWHAT_BETTER]]
    for row in somewhat[:_MOST_NAMED]:
        size = _by_how_much(row, outcome.threshold)
        yield _Clause(f"{_side(row, names)} {_is(row)} than {old}, {size}", begins_with_name=True)
    if more := somewhat[_MOST_NAMED:]:
        yield _Clause(f"the same doubt about the size holds for {_with_changes(more, names)}")
    if same := found[Reading.SAME]:
        who = some([_side(row, names) for row in same])
        cost = _memory(outcome, judged, same[0]) if len(same) == 1 else ""
        yield _Clause(f"{title} with {who} is within {percent(outcome.threshold)} of {old}{cost}")
    if unclear := found[Reading.UNCLEAR]:
        who, show = _with_changes(unclear, names), "shows" if len(unclear) == 1 else "show"
        yield _Clause(f"{who} {show} no clear difference from {old} in {title}", begins_with_name=True)
    if few := found[Reading.TOO_FEW_ROUNDS]:
        yield _Clause(f"there is no verdict yet on {title} for {_with_changes(few, names)} against {old}")
    yield from _what_settles(rows)


def _what_settles(every: list[Comparison]) -> Iterator[_Clause]:
    rows = [row for row in every if row.verdict == Verdict.INCONCLUSIVE and row.estimate]
    needed = [row.rounds_needed for row in rows if row.rounds_needed]
    if any(reading(row) is Reading.TOO_FEW_ROUNDS for row in rows):
        rounds = max(row.estimate.rounds for row in rows if row.estimate)
        yield _Clause(f"{TOO_FEW_ROUNDS}: measure {max(5, 2 * rounds)} or more")
    elif needed:
        part = "" if len(needed) == len(rows) else f" for {len(needed)} of these {len(rows)} comparisons"
        yield _Clause(f"about {max(needed)} rounds in all would give a clear answer{part}")
    elif rows:
        yield _Clause(f"with this much noise, a clear answer would take over {MOST_ROUNDS} rounds")


def _many_settings(
    outcome: Comparisons, judged: Judged, variants: list[Comparison], names: Names
) -> Iterator[_Clause]:
    sides: dict[str, list[Comparison]] = defaultdict(list)
    for row in variants:
        sides[_side(row, names)].append(row)
    ranked = sorted(sides, key=lambda side: -max(abs((row.ratio or 1) - 1) for row in sides[side]))
    for side in ranked[:_MOST_NAMED]:
        old = _against(max(sides[side], key=lambda row: bool(row.baseline)), names)
        yield _Clause(f"against {old}, {side} {_tally(sides[side], names, outcome.threshold)}")
    if more := ranked[_MOST_NAMED:]:
        yield _Clause(f"the tables show {counted(len(more), 'more variant')}")
    decided = [row for row in variants if row.verdict in (Verdict.FASTER, Verdict.SLOWER)]
    if sure := decided or [row for row in variants if reading(row) in SOMEWHAT]:
        most = max(sure, key=lambda row: abs(gain(row)))
        where, cost = names.variant(most.pairs[0].new.labels), _memory(outcome, judged, most)
        yield _Clause(f"the largest effect is with {where}: {_effect(most)}{cost}")
    if not decided:
        yield from _what_settles(variants)


def _tally_words(metric: Metric, threshold: float) -> dict[Reading, str]:
    if metric is QPS:
        better, worse, same, about = "is faster", "is slower", "is about as fast", ""
    else:
        ways = ("more", "fewer") if metric.more_is_better else ("lower", "higher")
        better, worse, same = (f"has {way} {metric.title}" for way in (*ways, "about the same"))
        about = f" in {metric.title}"
    size = f"(perhaps by under {percent(threshold)})"
    return {
        Reading.BETTER: better,
        Reading.WORSE: worse,
        Reading.SOMEWHAT_BETTER: f"{better} {size}",
        Reading.SOMEWHAT_WORSE: f"{worse} {size}",
        Reading.SAME: same,
        Reading.UNCLEAR: f"shows no clear difference{about}",
        Reading.TOO_FEW_ROUNDS: "has no verdict yet",
        Reading.BROKEN: "lacks results",
        Reading.NO_BASELINE: "has no baseline",
    }


def _tally(rows: list[Comparison], names: Names, threshold: float) -> str:
    """As in "is faster with 2 of the 3 builds and shows no clear difference with 1"."""
    counts, said = Counter(map(reading, rows)), _tally_words(rows[0].metric, threshold)
    (words, count), *others = ((said[each], counts[each]) for each in said if counts[each])
    if len(rows) == 1:
        return f"{words} with {names.setting(rows[0].cell) or 'its only setting'}"
    first = f"{words} with {names.some_settings(count, len(rows))}"
    return some([first, *(f"{words} with {count:,}" for words, count in others)], len(said))
