"""The variant that is clearly best under a study's objective and limits. The baseline plays no part."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce

from benchlab.catalog.metrics import BY_NAME
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.matrix.objective import Objective
from benchlab.plan.cell_phrases import CellPhrases, listed
from benchlab.results.figures import fixed_rate
from benchlab.results.model import Status, Study
from benchlab.stats.cells import Cell, Key, Labels, key_of, spell
from benchlab.stats.compare import Comparisons, compare_within
from benchlab.stats.judgement.judge import void_by_itself
from benchlab.stats.pairing import Pair, select
from benchlab.stats.ranking import together
from benchlab.stats.ranking.limits import Standing, standings
from benchlab.stats.ranking.objective import by_metric, metric_for
from benchlab.stats.verdicts import DEFAULT_THRESHOLD, Comparison, Looks, Verdict, cell_table, variant_table
from benchlab.stats.warnings import risks

# Nobody chooses between these when they deploy. Each of their values is a question of its own.
CIRCUMSTANCES = ("host", "rows")
# With fewer, one of two identical servers at its capacity too often passes every round and the other none.
_LEAST_ROUNDS_TO_RANK_BY_RATE = 3


@dataclass(frozen=True)
class Best:
    variant: Labels  # its server axes, less the circumstances
    cells: list[Cell]
    evidence: list[str]  # why each other variant lost


@dataclass(frozen=True)
class NoBest:
    reason: str
    risky: Labels | None = None  # the variant that would be best, but for its risk to committed data


def server_of(cell: Cell) -> dict[str, str]:
    return {axis: value for axis, value in cell.variant.items() if axis not in CIRCUMSTANCES}


def best_variant(
    study: Study,
    objective: Objective | None = None,
    among: Labels | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Best | NoBest:
    """`objective` overrides the study's own, and `among` keeps only the cells with those values."""
    outcome = compare_within(study, threshold=threshold, objective=objective)
    cells = select(outcome.cells, among or {}, str(study.folder))
    if reason := _why_no_ranking(outcome, cells):
        return NoBest(reason)
    questions: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        questions[spell({axis: cell.axes[axis] for axis in CIRCUMSTANCES if axis in cell.axes})].append(cell)
    which = CellPhrases(map(server_of, outcome.cells))
    levelled = together.levelled(outcome.cells)
    winners: dict[str, Best] = {}
    for where, asked in questions.items():
        found = _Contest(outcome, asked, which, levelled).winner()
        prefix = f"with {where}, " if len(questions) > 1 else ""
        if isinstance(found, NoBest):
            return NoBest(prefix + found.reason, found.risky if len(questions) == 1 else None)
        winners[where] = Best(found.variant, found.cells, [prefix + line for line in found.evidence])
    first, *others = winners.values()
    if any(other.variant != first.variant for other in others):
        each = [f"{which.name(best.variant)} is best with {where}" for where, best in winners.items()]
        return NoBest(listed(each))
    return Best(
        first.variant,
        [cell for best in winners.values() for cell in best.cells],
        [line for best in winners.values() for line in best.evidence],
    )


def _why_no_ranking(outcome: Comparisons, cells: list[Cell]) -> str:
    [study] = outcome.studies
    if not any(cell.ok for cell in cells):
        return "no measurement succeeded"
    if study.smoke:
        return "a smoke run is too short and too small to rank variants"
    if outcome.left:
        return "the study is unfinished"
    if study.problems:
        return "some of the study's files are damaged"
    # Such a failure, unlike a crash, may be no fault of the variant's.
    for m in (m for cell in cells if cell.ok for m in cell.failures if not fixed_rate.overflowed(m)):
        if m.status in (Status.FAILED, Status.INVALID):
            return f"a cell's status is {m.status} in only some rounds; --retry-failed takes them again"
    chosen = set(cells)
    voids = (pair.void for pair in outcome.pairs if pair.new in chosen)
    return next((void.reason for void in (*voids, *map(void_by_itself, cells)) if void), "")


def _load(cell: Cell) -> Key:
    return frozenset((axis, cell.axes[axis]) for axis in CLIENT_AXES if axis in cell.axes)


def _spell_load(load: Key) -> str:
    return spell(dict(sorted(load, reverse=True)))


def _passing(standing: Standing) -> dict[Key, Cell]:
    return {_load(cell): cell for sweep in standing.sweeps for cell in sweep.passing}


def why_ruled_out(standing: Standing) -> str:
    """A crash at any rate rules a variant out. A full queue only shows that the rate was too high."""
    failures = [m for cell in standing.cells for m in cell.failures if not fixed_rate.overflowed(m)]
    if failures:
        return f"a measurement's status was {failures[-1].status}"
    return standing.fault.text if standing.fault else ""


class _Contest:
    """The variants of one host and one number of rows."""

    def __init__(
        self, outcome: Comparisons, cells: list[Cell], which: CellPhrases, levelled: dict[Cell, Cell]
    ) -> None:
        """Limits apply to `cells` as they were measured, and the ranking to their `levelled` figures."""
        self._outcome, self._which, self._levelled = outcome, which, levelled
        self._metric = outcome.objective.metric
        self._all = standings(cells, outcome.objective.limits)

    def _name(self, standing: Standing) -> str:
        return self._which.name(server_of(standing.cells[0])) or "the only variant"

    def winner(self) -> Best | NoBest:
        out = [
            f"{self._name(each)} is ruled out: {why_ruled_out(each)}"
            for each in self._all
            if why_ruled_out(each)
        ]
        eligible = [each for each in self._all if not why_ruled_out(each)]
        if not eligible:
            return NoBest(listed(out, 3, "; ", "; ") if out else "every variant was skipped")
        leader = self._leader(eligible)
        if spared := self._spared(leader):
            return NoBest(spared)
        rivals, held_less = [each for each in eligible if each is not leader], {}
        for rival in rivals:
            if lost := self._passes_alone(rival, leader, clearly=False):
                return NoBest(f"{self._name(rival)} passes at {lost}, and {self._name(leader)} does not")
            if won := self._passes_alone(leader, rival, clearly=True):
                held_less[key_of(rival.variant)] = (
                    f"it passed in every round at {won}, and {self._name(rival)} in none"
                )
        measured = self._against(leader, rivals, held_less.keys())
        if isinstance(measured, NoBest):
            return measured
        if risky := self._riskier(leader):
            return NoBest(risky, server_of(leader.cells[0]))
        return Best(server_of(leader.cells[0]), leader.cells, [*held_less.values(), *measured, *out])

    def _riskier(self, leader: Standing) -> str:
        """Speed that is paid for with committed data is for the user to choose, unless their file has."""
        files = {frozenset(risks.of_own_file(each.cells)) for each in self._all}
        for rival in (each for each in self._all if each is not leader):
            beyond = risks.beyond(leader.cells, rival.cells)
            if taken := [risk for risk in beyond if any(map(risk.is_beyond, files))]:
                return (
                    f"{self._name(leader)} leads, but it risks committed data where {self._name(rival)} "
                    f"does not: {'; '.join(map(str, taken))}"
                )
        return ""

    def _leader(self, eligible: list[Standing]) -> Standing:
        """The only one that can be best: it fails in the fewest cells, and has the best mean in the rest."""
        shared = frozenset.intersection(*(frozenset(_passing(each)) for each in eligible))

        def gain(rival: Standing, leader: Standing) -> float:
            total, sides = 0.0, (_passing(rival), _passing(leader))
            for pair in filter(None, (self._in_turn(sides[0][load], sides[1][load]) for load in shared)):
                metric = metric_for(self._metric, pair.fixed_rate)
                new, old = (side.typical(metric.name) if side else None for side in (pair.new, pair.old))
                if new is not None and old is not None:
                    total += math.log((max(new, 0) or 1) / (max(old, 0) or 1)) * (
                        1 if metric.more_is_better else -1
                    )
            return total

        failures = [len(each.cells) - len(_passing(each)) for each in eligible]
        fewest = min(failures)
        candidates = (each for each, count in zip(eligible, failures, strict=True) if count == fewest)
        return reduce(lambda leader, rival: rival if gain(rival, leader) > 0 else leader, candidates)

    def _spared(self, leader: Standing) -> str:
        """Says if the leader was excluded from a cell that another passes, or that alone rules one out."""
        loads = set(map(_load, leader.cells))
        for other in self._all:
            own = [cell for cell in other.cells if _load(cell) not in loads]
            if why_ruled_out(other):
                shared = standings([c for c in other.cells if c not in own], self._outcome.objective.limits)
                deciding = [] if any(map(why_ruled_out, shared)) else own
            else:
                deciding = [cell for cell in own if _load(cell) in _passing(other)]
            if deciding:
                where = _spell_load(_load(deciding[0]))
                return f"{self._name(leader)} was not measured at {where}, and {self._name(other)} was"
        return ""

    def _passes_alone(self, one: Standing, other: Standing, clearly: bool) -> str:
        """A cell in which `one` passes and `other` does not. `clearly`: that alone makes `one` the better."""
        metric, passing = metric_for(self._metric, fixed_rate=False), _passing(one)
        if clearly and not (metric.is_throughput or metric.is_latency):
            return ""
        for breach in (each for sweep in other.sweeps for each in sweep.breaches):
            if own := passing.get(_load(breach.cell)):
                rounds = min(len(own.ok), len(breach.cell.measurements))
                if not clearly or (
                    own.rate and breach.in_every_round and rounds >= _LEAST_ROUNDS_TO_RANK_BY_RATE
                ):
                    return _spell_load(_load(own))
        return ""

    def _in_turn(self, rival: Cell, leader: Cell) -> Pair | None:
        return together.in_turn(Pair(self._levelled[rival], self._levelled[leader]))

    def _ran_apart(self, leader: Standing, rival: Standing) -> bool:
        own = {_load(cell): cell for cell in leader.cells}
        return any(not self._in_turn(cell, own[_load(cell)]) for cell in rival.cells if _load(cell) in own)

    def _against(
        self, leader: Standing, rivals: list[Standing], held_less: Collection[Key]
    ) -> list[str] | NoBest:
        """The leader stands as the baseline of one table, so the intervals allow for the number of rivals."""
        own, threshold = _passing(leader), self._outcome.threshold
        looks = Looks.of(self._outcome.studies[0].matrix)
        pairs = self._outcome.judge.judged(
            Pair(cell, own[load]) for rival in rivals for load, cell in _passing(rival).items() if load in own
        )
        if void := next((pair.void for pair in pairs if pair.void), None):
            return NoBest(void.reason)
        for rival in rivals:
            if self._ran_apart(leader, rival):
                return NoBest(
                    f"{self._name(leader)} and {self._name(rival)} did not take turns, as when one is added "
                    "later, so a change in the host's speed could decide between them; "
                    "measure more rounds, or run the matrix again with another --out"
                )
        pairs = [kept for pair in pairs if pair.old and (kept := self._in_turn(pair.new, pair.old))]
        if self._metric and BY_NAME[self._metric].is_throughput:
            # The higher rate answers that question, and latency only stands in where there is none.
            pairs = [p for p in pairs if not (p.fixed_rate and key_of(p.new.variant) in held_less)]
        by_rival: dict[Key, list[Comparison]] = defaultdict(list)
        for metric, group in by_metric(pairs, self._metric).items():
            rows = cell_table(group, metric, threshold, looks)
            overall = variant_table(rows, (), threshold, looks)
            ahead = [row for row in (*overall, *rows) if row.verdict == Verdict.FASTER]
            if better := next(iter([*ahead, *filter(_is_lower_with_no_ratio, rows)]), None):
                name = self._which.name(server_of(better.pairs[0].new))
                return NoBest(
                    f"{self._name(leader)} leads, but {name} has the better {metric.title} in some cells"
                )
            for row in overall:
                by_rival[key_of(row.pairs[0].new.variant)].append(row)
        evidence = []
        for standing in (each for each in rivals if key_of(each.variant) not in held_less):
            rows, names = (
                by_rival[key_of(standing.variant)],
                f"{self._name(leader)} and {self._name(standing)}",
            )
            if not rows:
                return NoBest(f"{names} have no cell in common that both pass")
            if not any(row.verdict == Verdict.SLOWER for row in rows):
                row = rows[0]
                if row.verdict == Verdict.SAME:
                    return NoBest(
                        f"{names} are within {threshold * 100:g}% of each other in {row.metric.title}"
                    )
                why = f" ({row.reason})" if row.reason else ""
                apart = f"{threshold * 100:g}% apart in {row.metric.title}"
                return NoBest(f"{names} are not clearly {apart}{why}")
            evidence += [_lead(row, self._name(standing)) for row in rows if row.bounds]
        return evidence


def _is_lower_with_no_ratio(row: Comparison) -> bool:
    """A 0 gives no ratio and so no verdict, but a rival cannot do better than that."""
    new, old = row.pairs[0].new, row.pairs[0].old
    if row.estimate or row.metric.more_is_better or not old:
        return False
    rival, leader = new.typical(row.metric.name), old.typical(row.metric.name)
    return rival is not None and leader is not None and rival < leader


def _lead(row: Comparison, rival: str) -> str:
    """`row` compares the rival with the leader, so it is turned round."""
    assert row.ratio and row.bounds and row.estimate
    ratio, low, high = (1 / value - 1 for value in (row.ratio, row.bounds[1], max(row.bounds[0], 1e-9)))
    return (
        f"{ratio:+.1%} {row.metric.title} against {rival} "
        f"(95% interval {low:+.1%} to {high:+.1%}, {row.estimate.rounds} rounds)"
    )
