"""The answer, in a sentence or two."""

from collections import Counter, defaultdict

from benchlab.plan.which import listed
from benchlab.report.wording import Names, change, counted, figure, interval, percent, some
from benchlab.stats.cells import key_of
from benchlab.stats.compare import Outcome
from benchlab.stats.gate import Gate, Ruling
from benchlab.stats.intervals import MOST_ROUNDS
from benchlab.stats.verdicts import QPS, RSS, Comparison, Verdict


def answer(outcome: Outcome) -> str:
    """It begins with any warning that makes a verdict meaningless, for those who read nothing else."""
    voiding = _voiding(outcome)
    warning = f"Warning: {listed(voiding, 3, '; ', '; and ')}. " if voiding else ""
    return warning + _answer(outcome)


def _voiding(outcome: Outcome) -> list[str]:
    return list(dict.fromkeys(warning.headline for warning in outcome.ranked_warnings if warning.headline))


def _answer(outcome: Outcome) -> str:
    if not any(cell.ok for cell in outcome.cells):
        return "No measurement succeeded, so there is no answer."
    if any(study.smoke for study in outcome.studies):
        return "This is a smoke run, which is too short and too small to say which variant is faster."
    names = Names(outcome)
    if not outcome.pairs:
        best = max(outcome.cells, key=lambda cell: cell.typical("qps") or 0)
        peak = figure("qps", best.typical("qps"))
        sentence = (
            f"There are no variants to compare. Throughput peaks at {peak} qps ({names.cell(best.labels)})."
        )
        return sentence + (" The study is unfinished." if outcome.left else "")
    settings = {names.setting(row.cell) for row in outcome.by_variant[QPS]}
    sentences = _one_setting(outcome, names) if len(settings) == 1 else _many_settings(outcome, names)
    return " ".join([*sentences, *_caveats(outcome, names)])


def _against(row: Comparison, names: Names) -> str:
    old = next((pair.old.labels for pair in row.pairs if pair.old), {})
    return names.baseline(old)


def _side(row: Comparison, names: Names) -> str:
    return names.side(row.pairs[0].new.labels)


def _effect(row: Comparison) -> str:
    return f"{change(row.ratio)} throughput ({interval(row)})"


def _memory(outcome: Outcome, row: Comparison) -> str:
    cost = next((other for other in outcome.by_variant[RSS] if other.cell == row.cell and other.ratio), None)
    if not cost:
        return ""
    if cost.verdict == Verdict.SAME:
        return ", with the same peak RSS"
    unclear = " (which may be noise)" if cost.verdict == Verdict.INCONCLUSIVE else ""
    return f", with {change(cost.ratio)} peak RSS{unclear}"


def _one_setting(outcome: Outcome, names: Names) -> list[str]:
    rows = sorted((row for row in outcome.by_variant[QPS] if row.ratio), key=lambda row: -(row.ratio or 0))
    if not rows:
        return ["No variant has all the results that a comparison with the baseline needs."]
    old = _against(rows[0], names)
    faster, slower, same, unsure = (
        [row for row in rows if row.verdict == verdict]
        for verdict in (Verdict.FASTER, Verdict.SLOWER, Verdict.SAME, Verdict.INCONCLUSIVE)
    )
    sentences = []
    if faster:
        best = faster[0]
        sentences.append(
            f"{_side(best, names)} is faster than {old}: {_effect(best)}{_memory(outcome, best)}."
        )
        close = [row for row in faster[1:] if row.bounds and best.bounds and row.bounds[1] >= best.bounds[0]]
        if faster[1:]:
            too = some([f"{_side(row, names)} ({change(row.ratio)})" for row in faster[1:]])
            sentences.append(
                f"Also faster: {too}{', but too close to the best to rank' if close == faster[1:] else ''}."
            )
    if slower:
        worst = slower[-1]
        sentences.append(
            f"{_side(worst, names)} is slower than {old}: {_effect(worst)}{_memory(outcome, worst)}."
        )
        if slower[:-1]:
            sentences.append(
                f"Also slower: {some([f'{_side(r, names)} ({change(r.ratio)})' for r in slower[:-1]])}."
            )
    if same:
        who = some([_side(row, names) for row in same])
        cost = _memory(outcome, same[0]) if len(same) == 1 else ""
        sentences.append(f"Throughput with {who} is within {percent(outcome.threshold)} of {old}{cost}.")
    if unsure:
        who = some([f"{_side(row, names)} ({change(row.ratio)})" for row in unsure])
        show = "shows" if len(unsure) == 1 else "show"
        sentences.append(f"{who} {show} no clear difference from {old}. {_what_settles(unsure)}")
    return sentences


def _what_settles(rows: list[Comparison]) -> str:
    if not any(row.bounds for row in rows):
        return "One round gives no interval, so measure 5 or more."
    needed = [row.rounds_needed for row in rows if row.rounds_needed]
    if not needed:
        return f"With this much noise, a clear answer would take over {MOST_ROUNDS} rounds."
    part = "" if len(needed) == len(rows) else f" for {len(needed)} of these {len(rows)} comparisons"
    return f"About {max(needed)} rounds in all would give a clear answer{part}."


def _many_settings(outcome: Outcome, names: Names) -> list[str]:
    sides: dict[str, list[Comparison]] = defaultdict(list)
    for row in outcome.by_variant[QPS]:
        sides[_side(row, names)].append(row)
    decided = [row for row in outcome.by_variant[QPS] if row.verdict in (Verdict.FASTER, Verdict.SLOWER)]
    ranked = sorted(sides, key=lambda side: -max(abs((row.ratio or 1) - 1) for row in sides[side]))
    sentences = []
    for side in ranked[:3]:
        old = _against(max(sides[side], key=lambda row: bool(row.baseline)), names)
        sentences.append(f"Against {old}, {side} {_tally(sides[side], names)}.")
    if len(ranked) > 3:
        sentences.append(f"The tables show {counted(len(ranked) - 3, 'more variant')}.")
    if decided:
        most = max(decided, key=lambda row: abs(row.estimate.log_ratio) if row.estimate else 0)
        where = names.variant(most.pairs[0].new.labels)
        sentences.append(f"The largest effect is with {where}: {_effect(most)}{_memory(outcome, most)}.")
    elif unsure := [row for row in outcome.by_variant[QPS] if row.verdict == Verdict.INCONCLUSIVE]:
        sentences.append(_what_settles(unsure))
    return sentences


_TALLY = {
    Verdict.FASTER: "is faster",
    Verdict.SLOWER: "is slower",
    Verdict.SAME: "is about as fast",
    Verdict.INCONCLUSIVE: "shows no clear difference",
    Verdict.BROKEN: "lacks results",
    Verdict.NO_BASELINE: "has no baseline",
}


def _tally(rows: list[Comparison], names: Names) -> str:
    """As in "is faster with 2 of the 3 builds and shows no clear difference with 1"."""
    counts, total = Counter(row.verdict for row in rows), len(rows)
    (words, count), *others = ((_TALLY[verdict], counts[verdict]) for verdict in _TALLY if counts[verdict])
    if others:
        first = f"{words} with {count:,} of the {total:,} {names.settings_noun}"
        return some([first, *(f"{words} with {count:,}" for words, count in others)], len(_TALLY))
    if total == 1:
        return f"{words} with {names.setting(rows[0].cell) or 'its only setting'}"
    return f"{words} with {'both' if total == 2 else f'all {total:,}'} {names.settings_noun}"


def _caveats(outcome: Outcome, names: Names) -> list[str]:
    """What a mean over cells would hide."""
    called = {key_of(row.cell) for row in outcome.by_variant[QPS] if row.verdict == Verdict.SLOWER}
    slower = [
        f"{names.cell(row.pairs[0].new.labels)} ({change(row.ratio)})"
        for row in sorted(outcome.by_cell[QPS], key=lambda row: row.ratio or 1)
        if row.verdict == Verdict.SLOWER and key_of(row.cell, names.client) not in called
    ]
    failing = {names.variant(cell.labels): None for cell in outcome.cells if cell.failures}
    absent = sum(not cell.measurements for cell in {*outcome.cells, *(pair.new for pair in outcome.pairs)})
    return [
        *([f"Throughput is lower in {counted(len(slower), 'cell')}: {some(slower, 2)}."] if slower else []),
        *([f"Some measurements failed with {some(failing)}."] if failing else []),
        *([f"No measurement exists for {counted(absent, 'cell')}."] if absent else []),
        *_not_compared(outcome),
        *(["The study is unfinished."] if outcome.left else []),
    ]


def _not_compared(outcome: Outcome) -> list[str]:
    rows = outcome.by_cell[QPS]
    count = sum(not row.estimate for row in rows)
    verb = "was" if count == 1 else "were"
    return [f"{count:,} of {counted(len(rows), 'cell')} {verb} not compared."] if count else []


def gate_sentence(outcome: Outcome, ruling: Ruling) -> str:
    advice = ["Read the warnings before you rely on this."] if _voiding(outcome) else []
    return " ".join([_gate(outcome, ruling), *_not_compared(outcome), *advice])


def _gate(outcome: Outcome, ruling: Ruling) -> str:
    names, loss = Names(outcome), f"a loss of over {percent(outcome.threshold)}"
    if ruling.gate is Gate.PASSED:
        return (
            f"Gate passed: {loss} is ruled out in every {'compared ' if _not_compared(outcome) else ''}cell."
        )
    if ruling.gate is Gate.FAILED:
        return f"Gate failed: {some(dict.fromkeys(_fault(row, names) for row in ruling.failed))}."
    cells = dict.fromkeys(names.cell(row.pairs[0].new.labels) for row in ruling.unsure)
    if cells:
        return f"Gate undecided: nothing is slower, but {loss} is not ruled out for {some(cells)}."
    if outcome.left:
        return "Gate undecided: the study is unfinished."
    why = "files are damaged" if any(study.problems for study in outcome.studies) else "no cell was compared"
    return f"Gate undecided: {why}."


def _fault(row: Comparison, names: Names) -> str:
    new = row.pairs[0].new
    name = names.cell(row.cell) if len(row.pairs) == 1 else names.variant(row.cell)
    if row.verdict == Verdict.SLOWER:
        return f"{name} ({change(row.ratio)} {row.metric.title})"
    return f"{name} ({new.failures[-1].status if new.failures else new.why_empty})"
