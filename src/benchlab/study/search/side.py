"""One side of a gap, measured with some of its settings moved to the values of the opposite side."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from benchlab.stats.shares import Interval, Readings
from benchlab.study.search.probe import Probe
from benchlab.study.search.settings import Setting, moved
from benchlab.study.search.steps import Steps

# The names of the settings that a probe has moved.
Moved = frozenset[str]
# A sum of the costs of such probes, with the factor of each.
Contrast = Mapping[Moved, float]


def effect(of: Iterable[str], beside: Moved) -> Contrast:
    """What moving these changes, where `beside` has been moved already."""
    return {beside.union(of): 1, beside.difference(of): -1}


@dataclass
class Side:
    steps: Steps
    probe: Probe
    opposite: Probe
    gap: float  # the opposite side's cost less this one's, in units of this one's
    settings: Sequence[Setting]
    is_quiet: bool  # one round is enough to steer by
    failures: dict[Moved, str] = field(default_factory=dict)

    def probe_with(self, names: Iterable[str]) -> Probe:
        chosen = set(names)
        return moved(self.probe, self.opposite, (each for each in self.settings if each.name in chosen))

    def shares(
        self,
        purpose: str,
        contrasts: Sequence[Contrast],
        alpha: float,
        is_clear: Callable[[int, Interval], bool],
        only_steers: bool = True,
    ) -> list[Interval | None]:
        """The share of the gap that each contrast closes; None where one of its probes failed."""
        probes = {names: self.probe_with(names) for contrast in contrasts for names in contrast}
        rounds = [1] if self.is_quiet and only_steers else []

        def read(readings: Readings) -> list[Interval | None]:
            found: list[Interval | None] = []
            for contrast in contrasts:
                weights: dict[str, float] = defaultdict(float)
                for names, factor in contrast.items():
                    weights[probes[names].name] += factor
                is_there = readings.has(*weights, rounds=min(rounds, default=2))
                found.append(readings.share_of_known(weights, self.gap, alpha) if is_there else None)
            return found

        def all_clear(readings: Readings) -> bool:
            return all(not share or is_clear(i, share) for i, share in enumerate(read(readings)))

        readings = self.steps.take(purpose, [self.probe, *probes.values()], all_clear, rounds).readings
        self._note(probes, readings)
        return read(readings)

    def _note(self, probes: Mapping[Moved, Probe], readings: Readings) -> None:
        for names, probe in probes.items():
            if why := readings.failures.get(probe.name):
                self.failures[names] = why

    def _why_not(self, names: Sequence[str]) -> str | None:
        probe = self.probe_with(names)
        step = self.steps.take("trial start", [self.probe, probe], lambda _: True, rounds=[1])
        return step.readings.failures.get(probe.name)

    def first_refused(self, names: Sequence[str], beside: Moved = frozenset()) -> str:
        """Where the server fails with all of these moved, and does not say which is at fault."""
        counts = range(1, len(names))
        return names[bisect_left(counts, True, key=lambda n: bool(self._why_not([*beside, *names[:n]])))]

    @property
    def known(self) -> tuple[list[str], dict[str, str]]:
        """The settings that this side has, and what to say of each of the others."""
        lacking = [each.name for each in self.settings if each.only_on == self.opposite.name]
        refused = dict.fromkeys(lacking, f"{self.probe.name} has no such variable")
        return [each.name for each in self.settings if each.name not in refused], refused

    def movable(self) -> tuple[list[str], dict[str, str]]:
        """The settings that this side takes all at once, and why it refuses each of the others."""
        names, refused = self.known
        while names and (why := self._why_not(names)):
            culprits = named_in(why, names) or [self.first_refused(names)]
            refused |= dict.fromkeys(culprits, why)
            names = [name for name in names if name not in culprits]
        return names, refused


def named_in(message: str, names: Iterable[str]) -> list[str]:
    words = set(re.findall(r"\w+", message.lower().replace("-", "_")))
    words |= {word.lstrip("_") for word in words}
    return [name for name in names if name.lower() in words]
