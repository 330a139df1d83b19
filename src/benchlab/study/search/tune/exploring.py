"""Tries many sets of changes once each. Optuna chooses them; nothing here is taken for an answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from benchlab.stats.effects import Changes, Scale
from benchlab.study.search.side import named_in
from benchlab.study.search.tune.bench import UNTUNED, Bench, Heat, name_of

PURPOSE = "exploring"
# Each batch has the untuned server too, so that a drifting host cannot favour one.
BATCH = 10
_TRIALS_PER_SETTING = 4.5
_FEWEST_BATCHES = 2
_LEAST_EXCESS = 1e-6


@dataclass
class Exploration:
    bench: Bench
    gains: list[tuple[float, Changes]] = field(default_factory=list)  # of those within the limits
    refused: dict[tuple[str, str], str] = field(default_factory=dict)  # why, by setting and value
    heats: list[Heat] = field(default_factory=list)
    tried: int = 0

    @property
    def batches(self) -> int:
        return max(_FEWEST_BATCHES, math.ceil(len(self.bench.space.scales) * _TRIALS_PER_SETTING / BATCH))

    def run(self, has_time: Callable[[], bool]) -> None:
        import optuna  # slow to import, and no other command needs it

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        bench, scales = self.bench, self.bench.space.scales
        # Half are drawn at random, since the effects are told apart by their variety.
        sampler = optuna.samplers.TPESampler(
            seed=bench.steps.plan.matrix.seed % 2**32, n_startup_trials=BATCH * (self.batches // 2)
        )
        optimiser = optuna.create_study(direction="maximize", sampler=sampler)

        def suggested(trial: optuna.Trial, name: str, scale: Scale) -> str:
            if scale.is_ordered:
                return scale.values[trial.suggest_int(name, 0, len(scale.values) - 1)]
            return trial.suggest_categorical(name, scale.values)

        for number in range(1, self.batches + 1):
            batch = []
            for trial in (optimiser.ask() for _ in range(BATCH)):
                values = [(name, suggested(trial, name, scale)) for name, scale in scales.items()]
                kept = (each for each in values if each not in self.refused)
                batch.append((trial, {name: value for name, value in kept if value != scales[name].untuned}))
            configs = {name_of(changes): changes for _, changes in batch}
            purpose = f"{PURPOSE} {number} of {self.batches}"
            if self.heats and not bench.steps.has_begun(purpose, bench.probes(configs)) and not has_time():
                return
            self.heats.append(heat := bench.measure(purpose, configs, 1))
            self.tried += len(configs.keys() - {UNTUNED})
            for trial, changes in batch:
                gain, excess = self._learn(heat, changes)
                trial.set_constraint("limits", excess)
                optimiser.tell(trial, gain)

    def _learn(self, heat: Heat, changes: Changes) -> tuple[float, float]:
        name = name_of(changes)
        gain = heat.gain(name, UNTUNED).log_ratio if name in heat.readings.logs else 0
        if not (fault := heat.faults.get(name)):
            self.gains.append((gain, changes))
            return gain, 0
        if not any(m.status == "ok" for m in heat.study.measurements if m.cell["config"] == name):
            for setting, value in changes.items():
                words = [*self.bench.space.lines(setting, value), *[value] * (setting == "allocator")]
                has_run = any(each.get(setting) == value for each in self.bench.passed)
                if named_in(fault.why, words) and not has_run:
                    self.refused[setting, value] = fault.why
        return gain, max(fault.excess, _LEAST_EXCESS)
