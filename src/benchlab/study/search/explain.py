"""Finds the settings that account for the gap between two variants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from benchlab.core.errors import BadInputError
from benchlab.matrix.axes import OPTION_PREFIX
from benchlab.plan.cell_phrases import listed
from benchlab.plan.variants import Plan, Variant
from benchlab.stats.intervals import ALPHA
from benchlab.stats.shares import Interval, Readings, Weights, difference
from benchlab.study.search import settings
from benchlab.study.search.gap import Gap, measure_gap
from benchlab.study.search.halving import LEAST_SHARE, QUIET, Halving, movable
from benchlab.study.search.probe import Probe
from benchlab.study.search.settings import Running, Setting
from benchlab.study.search.side import Side
from benchlab.study.search.steps import LOOKS, NoResultError, Steps
from benchlab.study.search.study_runner import BudgetSpentError

_WIDEST_SHARE = 0.5


@dataclass(frozen=True)
class Cause:
    settings: list[Setting]  # several where they matter only together
    share: Interval
    is_on_worse_side: bool  # False if only the better side could take the other's values


@dataclass
class Explanation:
    """Grows as the search goes on, so that it holds what is known when the budget ends."""

    steps: Steps
    baseline: Probe
    other: Probe
    gap: Gap | None = None
    differences: list[Setting] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)  # the largest first
    won_back: Interval | None = None  # by all the causes on the worse side, moved at once
    warnings: list[str] = field(default_factory=list)

    @property
    def sides(self) -> tuple[Probe, Probe]:
        """The worse, then the better."""
        return (self.other, self.baseline) if self.gap and self.gap.cost > 1 else (self.baseline, self.other)

    @property
    def unexplained(self) -> float | None:
        if not (self.gap and self.gap.is_clear) or self.steps.is_cut_short:
            return None
        apart = [cause for cause in self.causes if not (cause.is_on_worse_side and self.won_back)]
        return 1 - sum(cause.share.value for cause in apart) - (self.won_back.value if self.won_back else 0)


def two_variants(plan: Plan) -> tuple[Variant, Variant]:
    """The baseline, then the other."""
    if len(plan.variants) != 2:
        titles = listed([plan.title(variant) for variant in plan.variants], 4, "; ", "; and ")
        raise BadInputError(
            f"explain needs a matrix of two variants, and this one has {len(plan.variants)}: {titles}. "
            "Use --set to choose two, as in --set 'axes.allocator=[glibc, jemalloc]'"
        )
    first, second = plan.variants
    for axis in ("engine", "rows"):
        if first.labels.get(axis) != second.labels.get(axis):
            raise BadInputError(f"the variants differ in {axis}, which no option can make up for; keep one")
    is_first = any(plan.baseline.items() <= cell.items() for cell in first.cells)
    return (first, second) if is_first else (second, first)


def _name(plan: Plan, variant: Variant) -> str:
    named = ("config", "build", "allocator", "my_cnf")
    axes = [(axis, variant.axes[axis]) for axis in plan.varying if axis in variant.axes]
    words = [v if axis in named else f"{axis.removeprefix(OPTION_PREFIX)}={v}" for axis, v in axes]
    return " ".join(words)[-200:]


def explain(steps: Steps, threshold: float) -> Explanation:
    variants = two_variants(steps.plan)
    baseline, other = (Probe.of(steps.plan, each, _name(steps.plan, each)) for each in variants)
    found = Explanation(steps, baseline, other)
    found.gap = gap = measure_gap(steps, baseline, other, threshold)
    if gap and gap.is_clear:
        by_host = sorted(gap.study.measurements, key=lambda m: m.host)
        ok = {m.cell["config"]: m for m in by_host if m.status == "ok"}
        one, two = (
            Running.of(probe, variant.options, ok[probe.name])
            for probe, variant in zip((baseline, other), variants, strict=True)
        )
        found.differences = settings.between(one, two)
        _search(found, max(gap.cost, 1 / gap.cost), gap.noise < QUIET)
    return found


def _search(found: Explanation, cost: float, is_quiet: bool) -> None:
    (worse, better), halvings = found.sides, list[Halving]()
    left, refusals = found.differences, dict[str, str]()
    try:
        # The worse side goes first, so that the lines which win the loss back are those that were measured.
        for probe, opposite, gap in ((worse, better, 1 / cost - 1), (better, worse, cost - 1)):
            side = Side(found.steps, probe, opposite, gap, left, is_quiet)
            names, refusals = movable(side)
            left = [setting for setting in left if setting.name in refusals]
            halvings.append(Halving(side, names))
            halvings[-1].run()
        found.warnings += _not_tried(refusals, halvings)
        _confirm(found, [(h.side, frozenset(group.names)) for h in halvings for group in h.suspects])
    except BudgetSpentError:
        found.steps.is_cut_short = True
        groups = sorted((g for h in halvings for g in (*h.suspects, *h.open)), key=lambda g: -g.share)
        found.warnings += [
            f"Not confirmed yet: about {g.share:.0%} of the gap seems to lie in {listed(g.names, 12)}."
            for g in groups
            if g.is_measured
        ]


def _not_tried(refusals: dict[str, str], halvings: list[Halving]) -> Iterator[str]:
    for why in dict.fromkeys(refusals.values()):
        names = [name for name in refusals if refusals[name] == why]
        yield f"Neither side takes the other's value of {listed(names, 12)}, so that was not tried: {why}"
    for group in (group for halving in halvings for group in halving.inseparable):
        yield f"A cause may be among {listed(group.names, 12)}, but the server failed with only some moved."


def _confirm(found: Explanation, suspects: Sequence[tuple[Side, frozenset[str]]]) -> None:
    """On fresh rounds, since the search kept whatever happened to look large."""
    worse = found.sides[0]
    while suspects:
        shares, together = _measure_shares(found, suspects)
        held = [bool(share and share.low > 0 and share.value >= LEAST_SHARE / 2) for share in shares]
        if all(held):
            causes = [
                Cause([s for s in side.settings if s.name in names], share, side.probe is worse)
                for (side, names), share in zip(suspects, filter(None, shares), strict=True)
            ]
            found.causes, found.won_back = sorted(causes, key=lambda c: -c.share.value), together
            return
        if unclear := sum(
            not ok and (not s or s.high > LEAST_SHARE) for s, ok in zip(shares, held, strict=True)
        ):
            found.warnings.append(
                f"Fresh rounds neither confirmed nor ruled out {unclear} of the search's suspects. "
                "More rounds or a longer duration may find another cause."
            )
        suspects = [suspect for suspect, ok in zip(suspects, held, strict=True) if ok]


def _measure_shares(
    found: Explanation, suspects: Sequence[tuple[Side, frozenset[str]]]
) -> tuple[list[Interval | None], Interval | None]:
    """Of each suspect, and of all those on the worse side at once."""
    worse, better = found.sides
    on_worse = [(side, names) for side, names in suspects if side.probe is worse]
    cases = [
        *suspects,
        *[(side, frozenset[str]().union(*(n for _, n in on_worse))) for side, _ in on_worse[:1]],
    ]
    probes = [side.probe_with(names) for side, names in cases]
    parts: list[Weights] = [
        difference(worse.name, probe.name) if side.probe is worse else difference(probe.name, better.name)
        for (side, _), probe in zip(cases, probes, strict=True)
    ]
    whole, alpha = difference(worse.name, better.name), ALPHA / LOOKS / len(suspects)

    def read(readings: Readings) -> list[Interval | None]:
        return [readings.share(part, whole, alpha) if readings.has(*part, *whole) else None for part in parts]

    def is_clear(readings: Readings) -> bool:
        shares = [
            share for share, part in zip(read(readings), parts, strict=True) if readings.has(*part, *whole)
        ]
        return all(
            share and (share.high < LEAST_SHARE or (share.low > 0 and share.high - share.low < _WIDEST_SHARE))
            for share in shares
        )

    step = found.steps.take("confirmation", [worse, better, *probes], is_clear)
    if why := step.readings.failures.get(better.name):
        raise NoResultError(better.name, why, step)
    if len(on_worse) > 1 and (why := step.readings.failures.get(probes[-1].name)):
        found.warnings.append(f"{worse.name} failed with all the causes moved at once: {why}")
    shares = read(step.readings)
    return shares[: len(suspects)], shares[-1] if on_worse else None
