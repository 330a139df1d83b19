"""Finds the cell that each cell is compared with: all axes but the compared ones are held equal."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from benchlab.catalog.metrics import OF_PROCESS_MEMORY
from benchlab.core.errors import BadInputError
from benchlab.host.records.evidence import Life
from benchlab.host.running.life import change as life_change
from benchlab.matrix.axes import WORK_AXES
from benchlab.matrix.mistakes import unknown
from benchlab.plan.cell_phrases import values_by_axis
from benchlab.stats.cells import Cell, Key, Labels, key_of, spell
from benchlab.stats.intervals import Samples
from benchlab.stats.judgement.answers import DifferentAnswer


@dataclass(frozen=True, slots=True)
class Void:
    """Why a comparison has no verdict."""

    reason: str
    is_fault: bool = False  # the sides gave different answers, which fails the gate


@dataclass(frozen=True, slots=True)
class Pair:
    new: Cell
    old: Cell | None
    ambiguous: bool = False
    # The judge fills these in.
    void: Void | None = field(default=None, compare=False)
    answers: tuple[DifferentAnswer, ...] = field(default=(), compare=False)

    @property
    def why_alone(self) -> str:
        if self.ambiguous:
            return "several baseline cells match it; name more axes in --baseline"
        return "the baseline has no such cell"

    @property
    def fixed_rate(self) -> bool:
        return bool(self.new.rate or (self.old and self.old.rate))

    @property
    def overloaded(self) -> bool:
        return self.new.overloaded or bool(self.old and self.old.overloaded)

    @property
    def _lives(self) -> list[Life]:
        return [life for side in (self.new, self.old) if side and side.ok and (life := side.ok[0].life)]

    @property
    def is_one_process(self) -> bool:
        return len(self._lives) == 2 and not life_change(*self._lives)

    @property
    def unrestarted(self) -> int:
        """How many sides are running servers, unless both are one process that took turns with itself."""
        took_turns = self.is_one_process and self.old and self.new.study == self.old.study
        return 0 if took_turns else len(self._lives)

    @property
    def _jobs_together(self) -> set[str]:
        """In slices, where the two sides were up together; none if that leaves too few rounds."""
        new, old = self.new.sliced_jobs, self.old.sliced_jobs if self.old else set()
        return new & old if len(new & old) >= min(len(new), len(old), 2) else set()

    def samples(self, metric: str) -> tuple[Samples, Samples]:
        """The new side's and the old side's. A baseline may have had a start for each variant in a round."""
        if self.void or (metric in OF_PROCESS_MEMORY and self.is_one_process):
            return {}, {}
        jobs = self._jobs_together
        return self.new.samples(metric, jobs), self.old.samples(metric, jobs) if self.old else {}

    @property
    def took_turns(self) -> bool:
        """False if, on any host, another of their rounds came between the two sides of a round."""
        if self._jobs_together:
            return True
        new, old = (
            {(m.host, m.round): m.began for m in side.ok if m.began is not None} if side else {}
            for side in (self.new, self.old)
        )
        shared = new.keys() & old.keys()
        by_time = sorted((start[0], side[start], start) for side in (new, old) for start in shared)
        starts = [start for *_, start in by_time]
        return starts[::2] == starts[1::2]


def matches(cell: Cell, wanted: Labels) -> bool:
    return wanted.items() <= cell.labels.items()


def select(cells: list[Cell], wanted: Labels, where: str) -> list[Cell]:
    """The cells with these values, which the user gave."""
    known = values_by_axis(cell.labels for cell in cells)
    for axis, value in wanted.items():
        if axis not in known:
            raise BadInputError(f"{where} has no axis {axis!r}; it has {', '.join(known)}")
        if value not in known[axis]:
            raise BadInputError(f"{where}: {unknown(axis, value, known[axis])}")
    chosen = [cell for cell in cells if matches(cell, wanted)]
    if wanted and not chosen:
        raise BadInputError(f"{where} has no cell with {spell(wanted)}")
    return chosen


def default_baseline(cells: list[Cell]) -> dict[str, str]:
    """For imported logs, which have no matrix to name one."""
    known = values_by_axis(cell.axes for cell in cells)
    others = [axis for axis in known if axis not in (*WORK_AXES, "host")]
    for axis in ("allocator", "build", "config", *others):
        if len(known.get(axis, ())) > 1:
            return {axis: "glibc" if "glibc" in known[axis] else known[axis][0]}
    return {}


def _held(cell: Cell, compared: Collection[str]) -> frozenset[str]:
    held = frozenset(cell.axes).difference(compared)
    # A config that sets a compared axis cannot be held equal.
    return held - {"config"} if any(axis in cell.implied for axis in compared) else held


def match(
    new: list[Cell], old: list[Cell], compared: Collection[str], ignored: Collection[str] = ()
) -> list[Pair]:
    """Cells can have different axes, so only those that both have are held equal."""
    by_shape: dict[frozenset[str], list[Cell]] = defaultdict(list)
    for cell in old:
        by_shape[_held(cell, compared).difference(ignored)].append(cell)
    indexes: dict[tuple[frozenset[str], frozenset[str]], dict[Key, list[Cell]]] = {}

    def counterparts(cell: Cell, shape: frozenset[str]) -> list[Cell]:
        both = shape & _held(cell, compared)
        if (shape, both) not in indexes:
            index = indexes[shape, both] = defaultdict(list)
            for other in by_shape[shape]:
                index[frozenset((axis, other.axes[axis]) for axis in both)].append(other)
        return indexes[shape, both].get(frozenset((axis, cell.axes[axis]) for axis in both), [])

    pairs = []
    for cell in new:
        found = [other for shape in by_shape for other in counterparts(cell, shape)]
        if len(found) > 1:
            own = key_of(cell.labels, compared)
            apart = [len(own ^ key_of(other.labels, compared)) for other in found]
            least = min(apart)
            found = [other for other, distance in zip(found, apart, strict=True) if distance == least]
        pairs.append(Pair(cell, found[0] if len(found) == 1 else None, ambiguous=len(found) > 1))
    return pairs


def pairs_within(cells: list[Cell], baseline: Labels) -> list[Pair]:
    old = [cell for cell in cells if matches(cell, baseline)]
    return match([cell for cell in cells if not matches(cell, baseline)], old, baseline)


def missing(pairs: list[Pair], old: list[Cell], compared: Collection[str]) -> list[Pair]:
    """An empty cell wherever the baseline ran and one of the sides compared with it has nothing."""
    covered: dict[tuple[tuple[str, str], ...], set[Cell | None]] = defaultdict(set)
    for pair in pairs:
        labels = pair.new.labels
        covered[tuple((axis, labels[axis]) for axis in compared if axis in labels)].add(pair.old)

    def relabel(labels: Labels, side: Labels) -> Labels:
        return {axis: side.get(axis, value) for axis, value in labels.items()}

    return [
        Pair(Cell(relabel(cell.axes, dict(side)), relabel(cell.implied, dict(side))), cell)
        for side, seen in covered.items()
        for cell in old
        if cell not in seen and cell.ok
    ]
