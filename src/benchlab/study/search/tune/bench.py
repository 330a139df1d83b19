"""Measures sets of changes beside the untuned server, and keeps what each start showed."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from benchlab.catalog.metrics import BY_NAME
from benchlab.core.errors import LabError
from benchlab.core.names import digest
from benchlab.results.figures.resources import FULL_POOL
from benchlab.results.model import Study
from benchlab.stats.cells import gather
from benchlab.stats.effects import Changes, Effects, Observation
from benchlab.stats.intervals import Estimate
from benchlab.stats.ranking.best import why_ruled_out
from benchlab.stats.ranking.limits import Limits, Standing, standings
from benchlab.stats.shares import Readings
from benchlab.study.search.probe import Probe
from benchlab.study.search.steps import Steps
from benchlab.study.search.tune.space import Space

UNTUNED, TUNED = "untuned", "tuned"
# As a logarithm, how far a server that gives no figure is taken to be from the limits.
_FAILED = 10.0


@dataclass(frozen=True)
class Fault:
    why: str
    excess: float  # the logarithm of its worst figure over the limit

    @property
    def kind(self) -> str:
        """Without the figures of this one trial."""
        return re.sub(r" (in \d+ of \d+ rounds|\(.*\))", "", self.why)


@dataclass(frozen=True)
class Heat:
    """One step."""

    study: Study
    readings: Readings
    faults: Mapping[str, Fault]  # by config

    def gain(self, new: str, old: str) -> Estimate:
        """Above 0 where `new` is better."""
        ahead, behind = (new, old) if self.readings.metric.more_is_better else (old, new)
        return self.readings.ratio(ahead, behind)


def name_of(changes: Changes) -> str:
    return f"trial {digest(sorted(changes.items()))[:8]}" if changes else UNTUNED


@dataclass
class Bench:
    steps: Steps
    untuned: Probe
    space: Space
    observations: dict[object, Observation] = field(default_factory=dict)
    passed: list[Changes] = field(default_factory=list)  # these kept within the limits
    faults: dict[str, Fault] = field(default_factory=dict)  # of every config so far

    def probes(self, configs: Mapping[str, Changes]) -> list[Probe]:
        return [self.space.probe(self.untuned, *each) for each in {UNTUNED: {}, **configs}.items()]

    def measure(self, purpose: str, configs: Mapping[str, Changes], rounds: int) -> Heat:
        step = self.steps.take(purpose, self.probes(configs), lambda _: True, [rounds])
        if not step.study:
            raise LabError(next(iter(step.readings.failures.values())))
        faults = faults_of(step.study, step.readings, self.steps.limits)
        sign = 1 if self.steps.metric.more_is_better else -1
        for name, changes in {UNTUNED: {}, **configs}.items():
            if name not in step.readings.logs:
                faults.setdefault(name, Fault("it was not measured", _FAILED))
            for key, log in step.readings.logs.get(name, {}).items():
                self.observations[step.folder, key, name] = Observation(
                    changes, (step.folder, key), sign * log
                )
            self.passed += [changes] * (name not in faults)
        self.faults |= faults
        return Heat(step.study, step.readings, faults)

    def effects(self) -> Effects:
        return Effects(self.space.scales, list(self.observations.values()))


def faults_of(study: Study, readings: Readings, limits: Limits) -> dict[str, Fault]:
    """A crash, other answers, a lead that was borrowed from the future, or a broken limit."""
    faults = {name: Fault(why, _FAILED) for name, why in readings.failures.items()}
    for standing in standings(gather(study.measurements), limits):
        if why := why_ruled_out(standing):
            faults.setdefault(standing.variant["config"], Fault(why, _excess(standing, limits)))
    return faults


def _excess(standing: Standing, limits: Limits) -> float:
    excesses = (
        math.log(value / limit) * (-1 if BY_NAME[name].more_is_better else 1)
        for name, limit in limits.items()
        for cell in standing.cells
        for value in cell.values(name) + cell.values(FULL_POOL) * (name == "rss_peak_bytes")
        if value > 0 and limit > 0
    )
    return worst if (worst := max(excesses, default=0)) > 0 else _FAILED
