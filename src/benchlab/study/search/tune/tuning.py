"""The order of a tuning: look, explore, race, prune, and confirm on fresh rounds."""

import math
import time
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from benchlab.catalog.metrics import MAY_BE_ZERO
from benchlab.core.errors import BadInputError, LabError
from benchlab.plan.cell_phrases import listed
from benchlab.results.model import Study
from benchlab.stats.effects import Changes
from benchlab.stats.ranking.best import Best, NoBest, best_variant
from benchlab.study.search.probe import Probe
from benchlab.study.search.steps import Steps
from benchlab.study.search.study_runner import BudgetSpentError
from benchlab.study.search.tune.bench import TUNED, UNTUNED, Bench, Fault, faults_of
from benchlab.study.search.tune.choosing import Choosing, Worth
from benchlab.study.search.tune.exploring import BATCH, Exploration
from benchlab.study.search.tune.space import Untuned

# In rounds of one variant: a race of 4, two passes that undo 3 or 4 changes, and twice 2 to confirm.
_STARTS_AFTER_EXPLORING = 19


@dataclass
class Tuning:
    """Grows as the search goes on, so that it holds what is known when the budget ends."""

    steps: Steps
    threshold: float
    deadline: float | None = None  # on the monotonic clock
    study: Study | None = None  # the confirmation, or else the first look
    untuned_fault: Fault | None = None
    exploration: Exploration | None = None
    candidate: Changes = field(default_factory=dict)
    worths: dict[str, Worth] = field(default_factory=dict)
    verdict: Best | NoBest | None = None  # of the confirmation

    def __post_init__(self) -> None:
        plan, metric = self.steps.plan, self.steps.metric
        if len(plan.variants) != 1:
            titles = listed([plan.title(variant) for variant in plan.variants], 4, "; ", "; and ")
            raise BadInputError(
                f"tune needs a matrix of one variant, and this one has {len(plan.variants)}: {titles}. "
                "Keep one, and list the values to try under `tune`"
            )
        name = plan.variants[0].labels["build"]
        if name in plan.matrix.servers and not plan.matrix.servers[name].set_globals:
            raise BadInputError(
                f"tune must change the settings of {name}; allow that with `set_globals: true`"
            )
        if metric.name in MAY_BE_ZERO:
            raise BadInputError(f"{metric.name} can be 0, which gives no ratio; make it a limit instead")
        self.steps.limits = plan.matrix.objective.limits
        # Slices would need the memory of a whole batch at once.
        self.steps.in_slices = plan.matrix.is_sliced

    @property
    def changes(self) -> Changes:
        """Only what was confirmed. A risk to committed data is one that the user has listed."""
        winner = self.verdict and (
            self.verdict.variant if isinstance(self.verdict, Best) else self.verdict.risky
        )
        return self.candidate if winner and winner["config"] == TUNED else {}

    def run(self) -> None:
        try:
            self._search()
        except BudgetSpentError:
            self.steps.is_cut_short = True

    def _search(self) -> None:
        bench, rounds = self._first_look(), self.steps.rounds[0]
        self.exploration = exploration = Exploration(bench)
        exploration.run(lambda: self._has_time(BATCH + 1 + _STARTS_AFTER_EXPLORING * rounds))
        if all(not each.changes for each in bench.observations.values()):
            why = next((fault.why for name, fault in bench.faults.items() if name != UNTUNED), "")
            raise LabError(f"no change could be measured. The first went wrong like this: {why}")
        choosing = Choosing(bench, rounds, math.log(1 + self.threshold))
        self.candidate = choosing.race(choosing.finalists(exploration.gains))
        self.candidate, self.worths = choosing.pruned(self.candidate)
        if self.candidate:
            heat = bench.measure("confirmation", {TUNED: self.candidate}, 2 * rounds)
            self.study, self.untuned_fault = heat.study, heat.faults.get(UNTUNED)
            self.verdict = best_variant(heat.study, threshold=self.threshold)

    def _first_look(self) -> Bench:
        steps = self.steps
        untuned = Probe.of(steps.plan, steps.plan.variants[0], UNTUNED)
        step = steps.take("first look", [untuned], lambda _: True, [1])
        assert step.study
        if step.study.host_is_axis and len({m.host for m in step.study.measurements}) > 1:
            raise BadInputError("tune has one answer; give it one host, or like ones with `hosts: spread`")
        self.study = step.study
        self.untuned_fault = faults_of(step.study, step.readings, steps.limits).get(UNTUNED)
        space = Untuned(steps.plan, step.study, steps.metric.name).space()
        steps.say("To try: " + "; ".join(f"{name} {', '.join(s.values)}" for name, s in space.scales.items()))
        return Bench(steps, untuned, space)

    def _has_time(self, starts: int) -> bool:
        """At the pace of the latest batch."""
        assert self.exploration
        measurements = self.exploration.heats[-1].study.measurements
        began = {
            m.cell["config"]: m.began for m in measurements if m.began and m.host == measurements[0].host
        }
        gaps = [later - earlier for earlier, later in pairwise(sorted(began.values()))]
        return self.deadline is None or time.monotonic() + starts * fmean(gaps or [0]) < self.deadline
