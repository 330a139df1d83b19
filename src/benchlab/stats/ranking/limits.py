"""Which cells held their rate and kept within the objective's limits, and which variants that rules out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from benchlab.catalog.metrics import BY_NAME
from benchlab.results.figures import fixed_rate
from benchlab.results.figures.resources import FULL_POOL
from benchlab.stats.cells import Cell, Key, Labels, key_of

Limits = Mapping[str, float]
_HOLD_THE_POOL = ("rss_peak_bytes", "vsz_peak_bytes")


@dataclass(frozen=True)
class Breach:
    """Why a cell does not pass. It must pass in every round."""

    cell: Cell
    text: str
    in_every_round: bool = False
    unknown: bool = False  # nothing shows a breach, but nothing shows a pass


def breach(cell: Cell, limits: Limits) -> Breach | None:
    """The surest of a cell's breaches."""
    return min(_breaches(cell, limits), key=lambda b: (b.unknown, not b.in_every_round), default=None)


def pool_over_limit(pool: float, limits: Limits) -> str:
    """Small data or a short run leaves most of a pool untouched, and so out of RSS."""
    for metric in (BY_NAME[name] for name in _HOLD_THE_POOL if name in limits):
        if pool and pool >= (limit := limits[metric.name]):
            return (
                f"the buffer pool of {metric.spell(pool)} alone breaks the limit of {metric.spell(limit)} "
                f"on {metric.title} once it fills"
            )
    return ""


def _breaches(cell: Cell, limits: Limits) -> Iterator[Breach]:
    total = len(cell.ok) + len(cell.failures)

    def found(text: str, count: int) -> Breach:
        rounds = "" if count == total else f" in {count} of {total} rounds"
        return Breach(cell, text + rounds, count == total)

    if not total:
        yield Breach(cell, cell.why_empty, unknown=True)
    if missed := sum(map(fixed_rate.missed, cell.measurements)):
        yield found("the rate was not held", missed)
    if failures := [m for m in cell.failures if not fixed_rate.overflowed(m)]:
        yield found(f"the status was {failures[-1].status}", len(failures))
    for name, limit in limits.items():
        metric, values = BY_NAME[name], cell.values(name)
        sign, side = (-1, "under") if metric.more_is_better else (1, "over")
        if past := [value for value in values if sign * value > sign * limit]:
            worst = metric.spell(max(past, key=lambda value: sign * value))
            past_limit = found(f"{metric.title} was {side} the limit of {metric.spell(limit)}", len(past))
            yield Breach(cell, f"{past_limit.text} (at worst {worst})", past_limit.in_every_round)
        elif fault := pool_over_limit(max(cell.values("buffer_pool_bytes"), default=0), {name: limit}):
            yield Breach(cell, fault, in_every_round=True)
        elif name == "rss_peak_bytes" and (full := [each for each in cell.values(FULL_POOL) if each > limit]):
            over = found(f"{metric.title} would pass {metric.spell(limit)} once the pool fills", len(full))
            yield Breach(cell, f"{over.text} (at about {metric.spell(max(full))})", over.in_every_round)
        elif len(values) < len(cell.ok):
            yield Breach(cell, f"{metric.title} has a limit, but was not recorded", unknown=True)


@dataclass(frozen=True)
class Sweep:
    """The cells of a variant that differ only in their rate. Without that axis, it is one cell."""

    cells: list[Cell]  # by rising rate, with full speed last
    breaches: list[Breach]

    @property
    def labels(self) -> dict[str, str]:
        return {axis: value for axis, value in self.cells[0].labels.items() if axis != "rate"}

    @property
    def passing(self) -> list[Cell]:
        failing = {each.cell for each in self.breaches}
        return [cell for cell in self.cells if cell not in failing]

    @property
    def highest_rate(self) -> int | None:
        return max((cell.rate for cell in self.passing if cell.rate), default=None)

    @property
    def fault(self) -> Breach | None:
        """Why it passes at no rate. A sweep is meant to go past what a server can do, so one is enough."""
        wanted = [cell for cell in self.cells if cell.rate] or self.cells
        faults = [each for each in self.breaches if each.cell in wanted]
        if len(faults) < len(wanted):
            return None
        return next((each for each in faults if each.unknown), faults[0])


@dataclass(frozen=True)
class Standing:
    variant: Labels
    sweeps: list[Sweep]

    @property
    def cells(self) -> list[Cell]:
        return [cell for sweep in self.sweeps for cell in sweep.cells]

    @property
    def fault(self) -> Breach | None:
        """What rules the variant out."""
        faults = filter(None, (sweep.fault for sweep in self.sweeps))
        return min(faults, key=lambda each: each.unknown, default=None)


def standings(cells: list[Cell], limits: Limits) -> list[Standing]:
    """Of every variant but those that were skipped."""
    variants: dict[Key, dict[Key, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        if not cell.skipped:
            variants[key_of(cell.variant)][key_of(cell.axes, ["rate"])].append(cell)
    found = []
    for groups in variants.values():
        rising = [sorted(group, key=lambda cell: (not cell.rate, cell.rate)) for group in groups.values()]
        sweeps = [Sweep(group, [b for cell in group if (b := breach(cell, limits))]) for group in rising]
        found.append(Standing(rising[0][0].variant, sweeps))
    return found
