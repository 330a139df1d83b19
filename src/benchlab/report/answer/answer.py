"""The answer, in a sentence or two."""

from collections import defaultdict

from benchlab.catalog.metrics import CAPACITY
from benchlab.core.units import counted
from benchlab.plan.jobs import slices
from benchlab.plan.variants import Plan
from benchlab.report.answer import least_memory, risks, verdict_sentences
from benchlab.report.answer.readings import Reading, reading
from benchlab.report.tables import limits, migration_tables
from benchlab.report.wording import (
    Names,
    baseline_sentence,
    capital,
    change,
    figure,
    interval,
    is_speed,
    percent,
    some,
)
from benchlab.results.figures import fixed_rate
from benchlab.results.figures.slices import MOST_POOL_MISSES
from benchlab.results.figures.statements import SQL_ERRORS
from benchlab.stats.cells import key_of
from benchlab.stats.compare import Comparisons, Judged
from benchlab.stats.gate import Gate, Ruling
from benchlab.stats.ranking.limits import Breach
from benchlab.stats.verdicts import QPS, Comparison, Verdict


def answer(outcome: Comparisons) -> str:
    """It begins with why any comparison is void, for those who read nothing else."""
    return " ".join(filter(None, (voids(outcome), risks.warning(outcome), _answer(outcome))))


def voids(outcome: Comparisons) -> str:
    names = Names(outcome)
    sides: dict[str, dict[str, None]] = defaultdict(dict)
    for pair in outcome.pairs:
        if pair.void:
            sides[pair.void.reason][names.variant(pair.new.labels)] = None
    alone = () if outcome.pairs else filter(None, map(outcome.judge.by_itself, outcome.cells))
    sentences = [f"Warning: {why}. So there is no verdict for {some(who)}." for why, who in sides.items()]
    sentences += dict.fromkeys(f"Warning: {void.reason}." for void in alone)
    more = [f"The tables give {counted(len(sentences) - 2, 'more reason')}."] if sentences[2:] else []
    return " ".join([*sentences[:2], *more])


def _answer(outcome: Comparisons) -> str:
    if not any(cell.ok for cell in outcome.cells):
        return "No measurement succeeded, so there is no answer."
    if any(study.smoke for study in outcome.studies):
        return "This is a smoke run, which is too short and too small to say which variant is faster."
    names = Names(outcome)
    sentences = limits.sentences(outcome, names)
    if not outcome.pairs:
        unfinished = ["The study is unfinished."] if outcome.left else []
        return " ".join(
            [
                "There are no variants to compare.",
                *_peak(outcome, names),
                *sentences,
                *_sql_errors(outcome),
                *unfinished,
            ]
        )
    # Nobody should read that a variant is faster when they may not use it.
    out = {
        cell
        for each in outcome.standings
        if each.fault and (each.fault.cell.ok or each.fault.cell.overloaded)
        for cell in each.cells
    }
    for judged in outcome.judged:
        rows = [
            row
            for row in judged.variants
            if row.pairs[0].new not in out or row.verdict == Verdict.SLOWER
            if row.verdict != Verdict.VOID
        ]
        if rows:
            sentences += verdict_sentences.sentences(outcome, judged, rows, names)
    sentences += [baseline_sentence(outcome, names), *least_memory.sentences(outcome, names)]
    return " ".join(filter(None, [*sentences, *_caveats(outcome, names)]))


def _peak(outcome: Comparisons, names: Names) -> list[str]:
    metric = outcome.judged[0].metric
    cells = [c for c in outcome.cells if c.values(metric.name) and not (metric.is_throughput and c.rate)]
    if not cells or metric.name == CAPACITY:
        return []
    choose = max if metric.more_is_better else min
    best = choose(cells, key=lambda cell: cell.typical(metric.name) or 0)
    value, where = best.typical(metric.name) or 0, names.cell(best.labels)
    if metric is QPS:
        return [f"Throughput peaks at {figure('qps', value)} qps ({where})."]
    return [f"The best figure for {metric.title} is {metric.spell(value)} ({where})."]


def _worse_cells(judged: Judged, names: Names) -> str:
    """What a mean over cells would hide."""
    called = {key_of(row.cell) for row in judged.variants if row.verdict == Verdict.SLOWER}
    worse = [
        f"{names.cell(row.pairs[0].new.labels)} ({change(row.ratio)})"
        for row in sorted(judged.cells, key=verdict_sentences.gain)
        if row.verdict == Verdict.SLOWER and key_of(row.cell, names.client) not in called
    ]
    title, way = capital(judged.metric.title), "lower" if judged.metric.more_is_better else "higher"
    return f"{title} is {way} in {counted(len(worse), 'cell')}: {some(worse, 2)}." if worse else ""


def _caveats(outcome: Comparisons, names: Names) -> list[str]:
    behind = [names.cell(c.labels) for c in outcome.cells if any(map(fixed_rate.missed, c.measurements))]
    failing = {
        names.variant(cell.labels): None
        for cell in outcome.cells
        if not all(map(fixed_rate.overflowed, cell.failures))
    }
    absent = sum(not cell.measurements for cell in {*outcome.cells, *(pair.new for pair in outcome.pairs)})
    return [
        *filter(None, (_worse_cells(judged, names) for judged in outcome.judged)),
        *([f"The rate was not held in {counted(len(behind), 'cell')}: {some(behind, 2)}."] if behind else []),
        *([f"Some measurements failed with {some(failing)}."] if failing else []),
        *_sql_errors(outcome),
        *_migrations(outcome, names),
        *([f"No measurement exists for {counted(absent, 'cell')}."] if absent else []),
        *_not_compared(outcome),
        *_slices_would_help(outcome),
        *(["The study is unfinished."] if outcome.left else []),
    ]


def _sql_errors(outcome: Comparisons) -> list[str]:
    shares = [
        m.metrics["ignored_errors"]
        / (m.metrics["ignored_errors"] + m.metrics["tps"] * m.metrics["duration_s"])
        for cell in outcome.cells
        for m in cell.ok
        if any(warning.kind == SQL_ERRORS for warning in m.warnings)
    ]
    return [f"Up to {max(shares):.0%} of the transactions failed, and are in no figure."] if shares else []


def _migrations(outcome: Comparisons, names: Names) -> list[str]:
    found = {
        names.variant(cell.labels): migrated
        for cell in outcome.cells
        for m in cell.ok
        if (migrated := m.migrated)
    }
    return [
        f"For {name}, {migration_tables.in_words(migrated)}." for name, migrated in list(found.items())[:2]
    ]


def _slices_would_help(outcome: Comparisons) -> list[str]:
    matrix = outcome.studies[0].matrix
    if outcome.two_studies or not matrix or matrix.is_sliced:
        return []
    unsure = [row for row in outcome.judged_variants if row.verdict == Verdict.INCONCLUSIVE and row.bounds]
    if not unsure or not all(row.metric.name in slices.METRICS for row in unsure):
        return []
    misses = (miss for cell in outcome.cells for miss in cell.values("buffer_pool_miss_rate"))
    if any(slices.obstacles(Plan(matrix))) or max(misses, default=0) > MOST_POOL_MISSES:
        return []
    return ["`interleave: slices` suits this study, and on a noisy host it needs far fewer rounds."]


def _not_compared(outcome: Comparisons) -> list[str]:
    rows = outcome.judged_cells
    count = sum(not row.estimate for row in rows)
    verb = "was" if count == 1 else "were"
    return [f"{count:,} of {counted(len(rows), 'cell')} {verb} not compared."] if count else []


def gate_sentence(outcome: Comparisons, ruling: Ruling) -> str:
    return " ".join([_gate(outcome, ruling), *_not_compared(outcome)])


def _gate(outcome: Comparisons, ruling: Ruling) -> str:
    names, loss = Names(outcome), f"a loss of over {percent(outcome.threshold)}"
    if (metrics := [judged.metric for judged in outcome.judged]) != [QPS]:
        loss += f" in {' or '.join(metric.title for metric in metrics)}"

    def breached(breaches: list[Breach]) -> list[str]:
        return [f"{names.cell(each.cell.labels)} ({each.text})" for each in breaches]

    if ruling.gate is Gate.PASSED:
        held = (
            " whose baseline held its rate" if any(p.old and p.old.overloaded for p in outcome.pairs) else ""
        )
        cell = "compared cell" if _not_compared(outcome) else "cell"
        return f"Gate passed: {loss} is ruled out in every {cell}{held}."
    if ruling.gate is Gate.FAILED:
        faults = [*breached(ruling.breaches), *(_fault(row, names) for row in ruling.failed)]
        return f"Gate failed: {some(dict.fromkeys(faults))}."
    if ruling.unsure_breaches:
        return f"Gate undecided: {some(breached(ruling.unsure_breaches))}."
    if void := [row for row in ruling.unsure if row.verdict == Verdict.VOID]:
        return f"Gate undecided: {some(dict.fromkeys(_fault(row, names) for row in void))}."
    cells = dict.fromkeys(names.cell(row.pairs[0].new.labels) for row in ruling.unsure)
    if cells:
        worse = "slower" if all(map(is_speed, metrics)) else "worse"
        rows = [*outcome.judged_variants, *outcome.judged_cells, *ruling.unsure]
        sure = [
            f"{_name(row, names)} ({interval(row)} {row.metric.title})"
            for row in rows
            if reading(row) is Reading.SOMEWHAT_WORSE
        ]
        doubt = f"{loss} is not ruled out for {some(cells)}"
        if sure:
            return f"Gate undecided: {sure[0]} is {worse}, and {doubt}."
        return f"Gate undecided: nothing is clearly {worse}, but {doubt}."
    if outcome.left:
        return "Gate undecided: the study is unfinished."
    why = "files are damaged" if any(study.problems for study in outcome.studies) else "no cell was compared"
    return f"Gate undecided: {why}."


def _name(row: Comparison, names: Names) -> str:
    return names.cell(row.cell) if len(row.pairs) == 1 else names.variant(row.cell)


def _fault(row: Comparison, names: Names) -> str:
    new, name = row.pairs[0].new, _name(row, names)
    if row.verdict == Verdict.SLOWER:
        return f"{name} ({change(row.ratio)} {row.metric.title})"
    if (void := row.pairs[0].void) and not new.failures:
        return f"{name} ({'other answers' if void.is_fault else 'no verdict'})"
    return f"{name} ({new.failures[-1].status if new.failures else new.why_empty})"
