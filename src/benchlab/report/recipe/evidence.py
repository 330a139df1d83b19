"""Which variant a recipe is for, and what the study says of it."""

import shlex
from dataclasses import dataclass

from benchlab.catalog.metrics import BY_NAME
from benchlab.core.errors import BadInputError, LabError
from benchlab.core.units import counted
from benchlab.matrix.objective import Objective
from benchlab.plan.cell_phrases import CellPhrases, listed, values_by_axis
from benchlab.report.tables.limits import spell_limits
from benchlab.report.wording import Names, change, describe, interval, verdict
from benchlab.results.model import Study
from benchlab.stats.cells import Cell, Labels, key_of
from benchlab.stats.compare import Comparisons, compare_within
from benchlab.stats.pairing import select
from benchlab.stats.ranking.best import Best, best_variant, server_of, why_ruled_out
from benchlab.stats.ranking.limits import Limits, breach, standings
from benchlab.stats.ranking.objective import metric_for

_MOST_LINES = 8


class NoClearBestError(LabError):
    exit_status = 3


@dataclass(frozen=True)
class Choice:
    title: str
    cells: list[Cell]
    evidence: list[str]  # sentences
    warnings: list[str]  # about the choice itself; the evidence has them too
    limits: Limits


def choose(study: Study, wanted: Labels, objective: Objective, threshold: float) -> Choice:
    """The one variant that `wanted` leaves, or else the clearly best of those that it leaves."""
    if not study.matrix:
        raise BadInputError(f"{study.folder} holds imported logs, which do not say how the server was set up")
    if study.smoke:
        raise BadInputError(f"{study.folder} is a smoke run, whose servers were shrunk; run the real study")
    if study.tuned and not study.tuned["changes"] and not wanted:
        raise NoClearBestError(f"tune found nothing to deploy. {study.tuned['answer']}")
    outcome = compare_within(study, threshold=threshold, objective=objective)
    which = CellPhrases(map(server_of, outcome.cells))
    cells = [
        cell for cell in select(outcome.cells, wanted, str(study.folder)) if any(m.proven for m in cell.ok)
    ]
    if not cells:
        raise LabError(f"no measurement{' of that variant' if wanted else ''} in {study.folder} is ok")
    servers = {key_of(server_of(cell)): server_of(cell) for cell in cells}
    is_named = bool(wanted) and len(servers) == 1
    best = best_variant(study, objective, None if is_named else wanted, threshold)
    if is_named:
        [chosen] = servers.values()
    elif isinstance(best, Best):
        chosen = dict(best.variant)
    else:
        varying = [axis for axis, values in values_by_axis(servers.values()).items() if len(values) > 1]
        options = [
            " ".join(
                f"--variant {shlex.quote(f'{axis}={server[axis]}')}"
                for axis in varying or list(server)[:1]
                if axis in server
            )
            for server in servers.values()
        ]
        raise NoClearBestError(
            f"no variant is clearly best: {best.reason}. "
            f"Choose one with {listed(options, _MOST_LINES, '; ', '; or ')}"
        )
    own = [cell for cell in select(outcome.cells, wanted, "") if server_of(cell) == chosen]
    if fault := next((p.void for p in outcome.pairs if p.new in own and p.void and p.void.is_fault), None):
        raise LabError(
            f"{which.name(chosen)} gets no recipe, because {fault.reason}. `benchlab compare` says more"
        )
    warnings = []
    if not isinstance(best, Best):
        warnings = [f"This variant was chosen by name. No variant is clearly best: {best.reason}."]
    elif best.variant != chosen:
        warnings = [f"This variant was chosen by name. The best one is {which.name(best.variant)}."]
    faults = filter(None, map(why_ruled_out, standings(own, outcome.objective.limits)))
    warnings += [f"It is ruled out: {fault}." for fault in list(faults)[:1]]
    reasons = best.evidence if isinstance(best, Best) and not warnings else []
    among = f" with {describe(wanted, wanted)}" if wanted and not is_named else ""
    evidence = [
        *warnings,
        *([f"It is clearly the best variant{among}:"] if reasons else []),
        *_some([f"- {line}" for line in reasons]),
        *_against_the_baseline(outcome, own),
        *_figures(outcome, own),
        *(["The study's warnings:"] if outcome.warnings else []),
        *_some([f"- {text}" for text in outcome.warnings]),
    ]
    title = which.name(chosen) or f"build={own[0].labels['build']}"
    return Choice(title, own, evidence, warnings, outcome.objective.limits)


def _some(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return lines[:_MOST_LINES] + ([f"- and {rest:,} more, which the report has"] if rest > 0 else [])


def _against_the_baseline(outcome: Comparisons, own: list[Cell]) -> list[str]:
    names = Names(outcome)
    lines = [
        f"- {', '.join(filter(None, (row.metric.title, names.setting(row.cell))))}: "
        f"{change(row.ratio)} ({interval(row) or 'no interval'}), {verdict(row)}"
        for judged in outcome.judged
        for metric in dict.fromkeys([judged.metric, *judged.overall])
        for row in judged.overall[metric]
        if row.ratio and row.pairs[0].new in own
    ]
    return (
        [f"Against the baseline, {describe(outcome.baseline, outcome.baseline)}:", *_some(lines)]
        if lines
        else []
    )


def _figures(outcome: Comparisons, own: list[Cell]) -> list[str]:
    objective, lines = outcome.objective, []
    for cell in own:
        first = metric_for(objective.metric, bool(cell.rate)).name
        shown = [
            f"{BY_NAME[name].title} {BY_NAME[name].spell(value)}"
            for name in dict.fromkeys([first, *objective.limits, "latency_p95_ms", "rss_peak_bytes"])
            if (value := cell.typical(name)) is not None
        ]
        fault = breach(cell, objective.limits)
        where = describe(cell.axes, ("host", "rows", "workload", "threads", "rate"))
        said = ", ".join([*shown, counted(len(cell.ok), "round")])
        lines.append(f"- {where}: {said}" + (f"; it does not pass, since {fault.text}" if fault else ""))
    limits = f", with the limits {spell_limits(objective.limits)}" if objective.limits else ""
    return [f"What it measured{limits}:", *_some(lines)]
