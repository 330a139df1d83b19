"""The one judgement of a pair of cells."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cache, lru_cache

from benchlab.host.records.evidence import Answers
from benchlab.plan.warnings.aging import after
from benchlab.results.figures.steady_state import GROWING_BACKLOG
from benchlab.results.model import Measurement
from benchlab.stats.cells import Cell, key_of
from benchlab.stats.judgement import answers, work
from benchlab.stats.judgement.answers import DifferentAnswer, Mismatch, Unsteady
from benchlab.stats.judgement.running import changed_between_rounds
from benchlab.stats.pairing import Pair, Void
from benchlab.stats.statements import has_statements
from benchlab.stats.warnings.conditions import unlike_ages
from benchlab.stats.warnings.measurement_warnings import VOIDING
from benchlab.stats.warnings.servers import Servers

_DID = {
    Mismatch.ERROR: "fails on one side where it works on the other",
    Mismatch.ROWS: "returns other rows",
    Mismatch.CHANGED_ROWS: "changes other rows",
}
_LEAST_LEAD = 1.01
_WAY_OF_RUNNING = ("replay", "session_settings")


def answers_of(cell: Cell) -> Answers | None:
    found = (m.details.answers() for m in (*cell.ok, *cell.failures))
    return next(filter(None, found), None) if has_statements(cell) else None


def void_by_itself(cell: Cell) -> Void | None:
    kinds = (warning.kind for m in cell.ok for warning in m.warnings if warning.kind in VOIDING)
    return next((Void(VOIDING[kind]) for kind in kinds), None) or changed_between_rounds(cell)


def _leads_by_putting_off(new: Cell, old: Cell) -> Void | None:
    """Where both sides put work off, or the one that does is no faster, a warning is enough."""
    speed, sign = ("latency_avg_ms", -1) if new.rate else ("tps", 1)
    for one, other, who in ((new, old, "the new side"), (old, new, "the baseline")):
        growing, rival = (
            {any(w.kind == GROWING_BACKLOG for w in m.warnings) for m in side.ok} for side in (one, other)
        )
        own, others = one.typical(speed), other.typical(speed)
        if (growing, rival) == ({True}, {False}) and own and others and (own / others) ** sign > _LEAST_LEAD:
            return Void(f"{who} led while its backlog of flushing or purging grew; lengthen `warmup`")
    return None


def _under_other_limits(*sides: Cell) -> Void | None:
    limits = {
        frozenset(item for item in m.meaning.items() if item[0].startswith("objective.limits."))
        for side in sides
        for m in side.ok[:1]
    }
    return Void("the two capacities were found for different limits") if len(limits) > 1 else None


def _of_workload(m: Measurement, key: str) -> str | None:
    return m.meaning.get(f"workloads.{m.cell['workload']}.{key}")


class Judge:
    def __init__(self, cells: Iterable[Cell], servers: Servers | None = None) -> None:
        """`servers` is left out where two variants may well be the same server, as in a search."""
        self._cells, self._servers = list(cells), servers
        self._compared: dict[Hashable, list[DifferentAnswer]] = {}
        self._unsteady = cache(self._unsteady_in)
        self._statements = lru_cache(maxsize=4)(work.by_statement)

    def judged(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [self._judged(pair, pair.old) if pair.old else pair for pair in pairs]

    def by_itself(self, cell: Cell) -> Void | None:
        """For a cell that is compared with nothing."""
        idle = self._servers and self._servers.why_alike(cell, cell)
        return Void(idle) if idle else void_by_itself(cell)

    def _judged(self, pair: Pair, old: Cell) -> Pair:
        if void := run_otherwise(pair.new, old) or _under_other_limits(pair.new, old):
            return replace(pair, void=void)
        found = self._differences(pair.new, old)
        if real := [each for each in found if each.kind.is_real]:
            what = real[0].statement
            first = (
                f"{what} has other rows"
                if what.startswith("the table")
                else f"`{what[:100]}` {_DID[real[0].kind]}"
            )
            more = len({each.statement for each in real}) - 1
            others = f", and {more} more differ{'s' * (more == 1)}" if more else ""
            void = Void(f"the two sides did different work: {first} ({real[0].how}){others}", is_fault=True)
        elif ages := unlike_ages(old, pair.new):
            void = Void(
                "the two sides ran after different writes: "
                f"one {after(ages[2])}, and the baseline {after(ages[1])}"
            )
        elif self._servers and (same := self._servers.why_alike(pair.new, old)):
            void = Void(same)
        else:
            void = void_by_itself(pair.new) or void_by_itself(old) or _leads_by_putting_off(pair.new, old)
        return replace(pair, void=void, answers=tuple(found)) if void or found else pair

    def _differences(self, new: Cell, old: Cell) -> list[DifferentAnswer]:
        if not (has_statements(new) and has_statements(old)):
            return []
        found = self._of_examples(new, old)
        told = {(each.statement, each.kind) for each in found}
        unsteady = {each.statement for each in found if each.kind is Mismatch.UNSTABLE}
        is_replay = bool(new.ok and old.ok and _replay_the_same(new.ok[0], old.ok[0]))
        # Other data changes other rows, as it is meant to.
        is_on_same_data = all(new.axes.get(axis) == old.axes.get(axis) for axis in ("workload", "rows"))
        for each in work.differences(self._statements(new), self._statements(old), is_replay):
            is_telling = each.kind is Mismatch.ERROR or (is_on_same_data and each.statement not in unsteady)
            found += [each] if is_telling and (each.statement, each.kind) not in told else []
        return sorted(found, key=lambda each: (list(Mismatch).index(each.kind), each.number is None))

    def _of_examples(self, new: Cell, old: Cell) -> list[DifferentAnswer]:
        key = tuple((side.study, key_of(side.variant), side.axes["workload"]) for side in (new, old))
        if key not in self._compared:
            after, before = answers_of(new), answers_of(old)
            self._compared[key] = []
            if (
                after
                and before
                and after["questions"] == before["questions"]
                and new.axes.get("rows") == old.axes.get("rows")
            ):
                self._compared[key] = answers.differences(after, before, self._unsteady(after["questions"]))
        return list(self._compared[key])

    def _unsteady_in(self, questions: str) -> dict[str, Unsteady]:
        """From every variant that was asked twice, since the baseline can be another than the matrix's."""
        firsts = {(cell.study, key_of(cell.variant), cell.axes.get("workload")): cell for cell in self._cells}
        found = filter(None, map(answers_of, firsts.values()))
        return answers.unsteady(each for each in found if each["questions"] == questions)


def _replay_the_same(new: Measurement, old: Measurement) -> bool:
    return bool(new.replayed) and all(
        (m.replayed and m.replayed.part, _of_workload(m, "sql"))
        == (new.replayed and new.replayed.part, _of_workload(new, "sql"))
        for m in (new, old)
    )


def run_otherwise(new: Cell, old: Cell) -> Void | None:
    """For one log on both sides, as in two studies."""
    if not (new.ok and old.ok and has_statements(new)) or new.axes["workload"] != old.axes["workload"]:
        return None
    after, before = new.ok[0], old.ok[0]
    if any(_of_workload(after, key) != _of_workload(before, key) for key in _WAY_OF_RUNNING):
        return Void("the two sides ran their log in different ways, as when an earlier release measured one")
    is_same_log = _of_workload(after, "sql") == _of_workload(before, "sql")
    if (
        after.replayed
        and is_same_log
        and after.rate_label == before.rate_label
        and not _replay_the_same(after, before)
    ):
        return Void(
            "the two sides replayed different parts of the log; give both the same `warmup` and `duration`"
        )
    return None
