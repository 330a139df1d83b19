"""From what was explored to one set of changes, each of which earns its place."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from benchlab.stats.effects import Changes, Effects
from benchlab.stats.intervals import ALPHA, Estimate
from benchlab.study.search.tune.bench import UNTUNED, Bench, Heat, name_of

_TOP_TRIALS = 3


@dataclass(frozen=True)
class Worth:
    """Of one change, beside all the others."""

    gain: Estimate | None  # None if the server gives no figure without it
    needed: str  # what goes wrong without it, if anything


def _without(changes: Changes, names: Iterable[str]) -> Changes:
    return {name: value for name, value in changes.items() if name not in set(names)}


def _is_clear(gain: Estimate, least: float) -> bool:
    return gain.log_ratio > max(least, gain.margin(ALPHA) or math.inf)


@dataclass
class Choosing:
    bench: Bench
    rounds: int
    least: float  # the smallest gain that is worth a change, as a logarithm

    def finalists(self, gains: Sequence[tuple[float, Changes]]) -> list[Changes]:
        """The model's choice; and the best trial, since the model misses settings that need each other."""
        effects = self.bench.effects()
        found: list[Changes] = [dict(self._favoured(effects))]
        if top := [changes for _, changes in sorted(gains, key=lambda each: -each[0])[:_TOP_TRIALS]]:
            best = max(top, key=lambda changes: sum(effects.of(*each) for each in changes.items()))
            found += [
                {n: value for n, value in best.items() if effects.of(n, value) > self.least / 2},
                best,
            ]
        return found

    def _favoured(self, effects: Effects) -> Iterator[tuple[str, str]]:
        for name, scale in self.bench.space.scales.items():
            passed = {changes.get(name, scale.untuned) for changes in self.bench.passed}
            gains = {value: effects.of(name, value) for value in scale.values if value in passed}
            # The nearest value that does about as well, so that no buffer grows for nothing.
            enough = max(gains.values(), default=0) - self.least / 4
            good = (value for value, gain in gains.items() if gain >= enough)
            value = min(good, key=lambda each: sum(scale.steps_to(each)), default=scale.untuned)
            if value != scale.untuned and (gains[value] > self.least or scale.untuned not in passed):
                yield name, value

    def race(self, entrants: Sequence[Changes]) -> Changes:
        """More changes win only by a clear lead. Empty if none of several keeps within the limits."""
        configs = {name_of(changes): changes for changes in sorted(entrants, key=len)}
        if len(configs) == 1:
            return entrants[0]
        heat = self.bench.measure("race", configs, self.rounds)
        leader, *rivals = [name for name in configs if name not in heat.faults] or [UNTUNED]
        for rival in (rival for rival in rivals if heat.readings.has(rival, leader)):
            gain, is_as_simple = heat.gain(rival, leader), len(configs[rival]) <= len(configs[leader]) + 1
            if _is_clear(gain, self.least) or (is_as_simple and gain.log_ratio > self.least):
                leader = rival
        return configs.get(leader, {})

    def pruned(self, changes: Changes) -> tuple[Changes, dict[str, Worth]]:
        while changes:
            others = {name: _without(changes, [name]) for name in changes}
            configs = {name_of(each): each for each in (changes, *others.values())}
            heat = self.bench.measure("undoing each change", configs, self.rounds)
            if name_of(changes) in heat.faults:
                # It passed before by luck, so go on from the best that is sound.
                sound = [each for each in others.values() if name_of(each) not in heat.faults]
                changes = max(sound, key=lambda each: heat.gain(name_of(each), UNTUNED).log_ratio, default={})
                continue
            worths = {name: _worth(heat, changes, rest) for name, rest in others.items()}
            effects = self.bench.effects()
            idle = [n for n in changes if not self._earns(worths[n], effects.of(n, changes[n]))]
            if not idle:
                return changes, worths
            idle.sort(key=lambda name: gain.log_ratio if (gain := worths[name].gain) else 0)
            fewer = _without(changes, idle)
            # Of two changes that do the same job, each looks idle beside the other.
            if len(idle) > 1 and self.race([fewer, changes]) != fewer:
                fewer = _without(changes, idle[: len(idle) // 2])
            changes = fewer
        return {}, {}

    def _earns(self, worth: Worth, modelled: float) -> bool:
        """A few rounds are too noisy to judge by alone, but they overrule the model where they are clear."""
        if worth.needed or not worth.gain or _is_clear(worth.gain, self.least):
            return True
        most = worth.gain.log_ratio + (worth.gain.margin(ALPHA) or math.inf)
        return min(modelled, most) > self.least and worth.gain.log_ratio > 0


def _worth(heat: Heat, changes: Changes, rest: Changes) -> Worth:
    names, fault = (name_of(changes), name_of(rest)), heat.faults.get(name_of(rest))
    return Worth(heat.gain(*names) if heat.readings.has(*names) else None, fault.why if fault else "")
