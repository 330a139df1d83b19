"""Compares the variants of one study, or two studies."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from benchlab.catalog.metrics import Metric
from benchlab.core.errors import BadInputError
from benchlab.matrix.objective import Objective
from benchlab.plan.cell_phrases import listed, values_by_axis
from benchlab.plan.variants import Plan
from benchlab.results.model import Study
from benchlab.stats.cells import Cell, Labels, cells_of, name_alike, spell
from benchlab.stats.gate import Ruling, of_limits, rule
from benchlab.stats.judgement.judge import Judge
from benchlab.stats.judgement.warnings import of_answers
from benchlab.stats.pairing import Pair, default_baseline, match, matches, missing, pairs_within, select
from benchlab.stats.ranking.limits import Standing, standings
from benchlab.stats.ranking.objective import by_metric, can_compare, metric_for, objective_of
from benchlab.stats.schedule.unfinished import measurements_left
from benchlab.stats.verdicts import (
    DEFAULT_THRESHOLD,
    LATENCY,
    MEAN_LATENCY,
    METRICS,
    Comparison,
    Looks,
    cell_table,
    variant_table,
)
from benchlab.stats.warnings import conditions, differences
from benchlab.stats.warnings.measurement_warnings import of_measurements
from benchlab.stats.warnings.servers import Servers
from benchlab.stats.warnings.warnings import Rank, RankedWarning, WhichCells, worst_first

_MOST_DAMAGED = 5
DRIFT = (
    "These are two separate studies. The host's speed may have changed between them, and the intervals do "
    "not allow for that, so false alarms are more likely than 1 in 20. To avoid this, put both builds in one "
    "matrix, where they take turns."
)
SLICED = (
    "The servers took turns in slices. So the rates are not the host's capacity, and compare well only "
    "between servers that were up together. There are no latency percentiles."
)


@dataclass(frozen=True)
class Judged:
    """The cells that are judged on one metric."""

    metric: Metric
    cells: list[Comparison]
    overall: dict[Metric, list[Comparison]]  # each variant over these cells, in every metric

    @property
    def variants(self) -> list[Comparison]:
        return self.overall[self.metric]


@dataclass(frozen=True)
class Comparisons:
    studies: tuple[Study, ...]  # the old one first
    cells: list[Cell]
    baseline: Labels
    compared: tuple[str, ...]
    threshold: float
    pairs: list[Pair]
    by_cell: dict[Metric, list[Comparison]]
    by_variant: dict[Metric, list[Comparison]]
    ranked_warnings: list[RankedWarning]  # the worst first
    left: int  # measurements that have yet to be taken
    objective: Objective
    judged: list[Judged]  # one, or else full speed and then the fixed rates
    standings: list[Standing]  # empty unless there are limits or fixed rates
    judge: Judge

    @property
    def judged_cells(self) -> list[Comparison]:
        return [row for part in self.judged for row in part.cells]

    @property
    def judged_variants(self) -> list[Comparison]:
        return [row for part in self.judged for row in part.variants]

    @property
    def warnings(self) -> list[str]:
        return [warning.text for warning in self.ranked_warnings]

    @property
    def two_studies(self) -> bool:
        return len(self.studies) == 2

    @property
    def latency(self) -> Metric:
        return _latency(self.studies)

    def ruling(self, also: Collection[Metric] = ()) -> Ruling:
        cells, variants = (
            [row for metric in also for row in rows[metric]] for rows in (self.by_cell, self.by_variant)
        )
        incomplete = bool(self.left) or any(study.problems for study in self.studies)
        breaches = of_limits(self.pairs, self.standings, self.objective.limits)
        return rule(
            self.judged_cells + cells, self.judged_variants + variants, self.two_studies, incomplete, breaches
        )

    def variable_changes(self) -> list[differences.VariableChanges]:
        return differences.variable_changes(self.pairs, self.two_studies)


def _latency(studies: tuple[Study, ...]) -> Metric:
    """The one that stands beside the metric that is judged."""
    return MEAN_LATENCY if studies[-1].is_sliced else LATENCY


def _plan(study: Study) -> Plan | None:
    return Plan(study.matrix) if study.matrix else None


def compare_within(
    study: Study,
    baseline: Labels | None = None,
    candidate: Labels | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    objective: Objective | None = None,
) -> Comparisons:
    """`objective` overrides the study's own."""
    plan = _plan(study)
    cells = cells_of(study, plan)
    name_alike(cells, (study,))
    warnings, baseline = [], baseline or {}
    if baseline:
        select(cells, baseline, str(study.folder))
    elif plan and plan.baseline:
        baseline = plan.baseline
    elif baseline := default_baseline(cells):
        chosen = f"No baseline was named, so {spell(baseline)} is used. Choose another with --baseline."
        warnings.append(RankedWarning(Rank.LIMITS, chosen))
    pairs = pairs_within(cells, baseline) if baseline else []
    # A matrix says which cells should exist. Imported logs do not, so the baseline's cells stand in.
    imported = [cell for cell in cells if not cell.planned and matches(cell, baseline)]
    pairs += missing([pair for pair in pairs if not pair.new.planned], imported, baseline)
    if candidate:
        select(cells, candidate, str(study.folder))
        pairs = [pair for pair in pairs if matches(pair.new, candidate)]
    warnings += (RankedWarning(Rank.SKEWS, text) for text in differences.out_of_turn(pairs))
    return _outcome((study,), cells, baseline, tuple(baseline), threshold, pairs, warnings, objective)


def compare_studies(
    old: Study,
    new: Study,
    baseline: Labels | None = None,
    candidate: Labels | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    objective: Objective | None = None,
) -> Comparisons:
    """`baseline` and `candidate` choose among the cells of the old and the new study."""
    if old.smoke != new.smoke:
        smoke, real = (old, new) if old.smoke else (new, old)
        raise BadInputError(
            f"{smoke.folder} is a smoke run and {real.folder} is not, so they cannot be compared"
        )
    if old.is_sliced != new.is_sliced:
        sliced, whole = (old, new) if old.is_sliced else (new, old)
        raise BadInputError(
            f"{sliced.folder} was measured in slices and {whole.folder} was not, so they cannot be compared"
        )
    baseline, candidate = baseline or {}, candidate or {}
    before = select(cells_of(old, _plan(old), name_host=True), baseline, str(old.folder))
    after = select(cells_of(new, _plan(new), name_host=True), candidate, str(new.folder))
    for cell in after:
        cell.study = 1
    name_alike([*before, *after], (old, new))
    was, now = (values_by_axis(cell.labels for cell in side) for side in (before, after))
    chosen = {*baseline, *candidate}
    # One build against one build, or one host against one host, whatever their names.
    single = {axis for axis in ("build", "host") if max(len(was.get(axis, ())), len(now.get(axis, ()))) <= 1}
    for axis in sorted({"build", "host"} & was.keys() & now.keys() - single - chosen):
        if unmatched := [value for value in now[axis] if value not in was[axis]]:
            raise BadInputError(
                f"{old.folder} has {axis} {', '.join(was[axis])} and {new.folder} has "
                f"{', '.join(now[axis])}. "
                f"Say which to compare: --baseline {axis}={was[axis][0]} --candidate {axis}={unmatched[0]}"
            )
    if "host" in single:
        for cell in (*before, *after):
            cell.axes = {axis: value for axis, value in cell.axes.items() if axis != "host"}
    compared = chosen | single - {"host"}
    pairs = match(after, before, chosen, single)
    if not any(pair.old or pair.ambiguous for pair in pairs):
        raise BadInputError(
            f"{old.folder} and {new.folder} have no cell in common: {_apart(was, now, compared | single)}"
        )
    pairs += missing(pairs, before, sorted(compared))
    warnings = [RankedWarning(Rank.SKEWS, DRIFT)]
    return _outcome(
        (old, new), after, baseline, tuple(sorted(compared)), threshold, pairs, warnings, objective
    )


def _apart(was: dict[str, list[str]], now: dict[str, list[str]], compared: Collection[str]) -> str:
    if not was or not now:
        return f"the {'second' if was else 'first'} has no measurement"
    return (
        "; ".join(
            f"{axis} is {', '.join(was[axis][:10])} in the first "
            f"and {', '.join(now[axis][:10])} in the second"
            for axis in was
            if axis in now and axis not in compared and {*was[axis]} != {*now[axis]}
        )
        or "they combine the same values in different ways"
    )


def _outcome(
    studies: tuple[Study, ...],
    cells: list[Cell],
    baseline: Labels,
    compared: tuple[str, ...],
    threshold: float,
    pairs: list[Pair],
    warnings: list[RankedWarning],
    given: Objective | None,
) -> Comparisons:
    everything = list(
        dict.fromkeys([*(pair.old for pair in pairs if pair.old and len(studies) == 2), *cells])
    )
    servers = Servers(studies, everything)
    judge = Judge(everything, servers)
    pairs = judge.judged(pairs)
    most_looks = max(Looks.of(study.matrix) for study in studies)
    objective = objective_of(*studies, given=given)
    groups = by_metric(pairs, objective.metric) or {
        metric_for(objective.metric, all(cell.rate for cell in cells) and bool(cells)): []
    }
    by_cell = {
        metric: cell_table(
            [pair for pair in pairs if can_compare(metric, pair)], metric, threshold, most_looks
        )
        for metric in dict.fromkeys([*groups, *METRICS, _latency(studies)])
    }

    def overall(tables: dict[Metric, list[Comparison]]) -> dict[Metric, list[Comparison]]:
        return {
            metric: variant_table(rows, compared, threshold, most_looks) for metric, rows in tables.items()
        }

    by_variant, judged = overall(by_cell), []
    for metric, group in groups.items():
        chosen = set(group)
        own = {each: [row for row in rows if row.pairs[0] in chosen] for each, rows in by_cell.items()}
        judged.append(Judged(metric, own[metric], by_variant if len(groups) == 1 else overall(own)))
    is_bounded = objective.limits or any(cell.rate or cell.finds_capacity for cell in cells)
    left = [measurements_left(study, _plan(study)) for study in studies]
    warnings = [*warnings, *_of_pairs(studies, everything, pairs, compared, servers)]
    for study, count in zip(studies, left, strict=True):
        warnings += _of_study(study, count, f"{study.folder}: " if len(studies) > 1 else "")
    ranked = worst_first(warnings)
    return Comparisons(
        *(studies, cells, baseline, compared, threshold, pairs, by_cell, by_variant, ranked, sum(left)),
        objective,
        judged,
        standings(cells, objective.limits) if is_bounded else [],
        judge,
    )


def _of_pairs(
    studies: tuple[Study, ...],
    everything: list[Cell],
    pairs: list[Pair],
    compared: tuple[str, ...],
    servers: Servers,
) -> Iterator[RankedWarning]:
    two_studies, which = len(studies) == 2, WhichCells(everything)
    yield from of_answers(pairs, which)
    yield from servers.axes_without_effect(pairs)
    yield from conditions.aged_data(pairs, which)
    found = [*(differences.between_studies(*studies) if two_studies else ())]
    found += differences.between_cells(pairs, compared)
    yield from (RankedWarning(Rank.SKEWS, text) for text in differences.in_words(found))
    yield from conditions.numa(pairs, compared, servers, which)
    yield from conditions.dropped_options(everything)
    yield from conditions.deprecations(pairs, two_studies)
    yield from of_measurements(everything, which)
    yield from servers.hidden_by_the_lab(pairs, two_studies)


def _of_study(study: Study, left: int, where: str) -> Iterator[RankedWarning]:
    if study.smoke:
        smoke = "This is a smoke run. It shows that the matrix works; its figures say nothing about speed."
        yield RankedWarning(Rank.VOIDS, smoke)
    if study.is_sliced:
        yield RankedWarning(Rank.LIMITS, where + SLICED)
    if left:
        bound = "up to " if Looks.of(study.matrix).count > 1 else ""
        yield RankedWarning(
            Rank.MISSING,
            f"{where}The study is unfinished, with {bound}{left:,} of its measurements left. "
            "`benchlab run` resumes it.",
        )
    if study.problems:
        files = listed(study.problems, _MOST_DAMAGED, "; ", "; and ")
        rest = ", which --format json lists" if len(study.problems) > _MOST_DAMAGED else ""
        yield RankedWarning(Rank.MISSING, f"These damaged files are left out: {files}{rest}")
    yield from (RankedWarning(Rank.SKEWS, f"{where}{text}") for text in _of_hosts(study))
    if unproven := sum(not m.proven for m in study.measurements):
        yield RankedWarning(
            Rank.LIMITS,
            f"{where}{unproven:,} of {len(study.measurements):,} measurements are imported and unproven. "
            "Nothing shows that the server was what the labels say, or that the variants took turns.",
        )


def _of_hosts(study: Study) -> Iterator[str]:
    """The warnings that were stored with each host's facts. Hosts with the same warning share a line."""
    hosts: dict[str, list[str]] = defaultdict(list)
    for host, facts in study.facts.items():
        for text in facts.get("cautions", ()):
            if text.startswith(f"{host}: "):
                hosts[text.removeprefix(f"{host}: ")].append(host)
            else:
                yield text
    yield from (f"{listed(names)}: {text}" for text, names in hosts.items())
