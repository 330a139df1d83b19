"""A made-up lab for explain and bisect, in which the true causes are known."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchlab.core.option_names import is_negated, variable_name
from benchlab.matrix.schema import Matrix
from benchlab.plan.variants import Plan
from benchlab.results.model import Details, Measurement, Status, Study
from benchlab.study.search.bisect import bisect
from benchlab.study.search.explain import explain
from benchlab.study.search.history import history
from benchlab.study.search.steps import Steps
from benchlab.study.search.study_runner import BudgetSpentError, NotSetUpError
from benchlab.study.search.tune.tuning import Tuning

OPTIONS = [f"option_{number:02}" for number in range(22)]


@dataclass(frozen=True)
class _Variables(Details):
    variables: dict
    counters: dict

    def status_changes(self):
        return self.counters

    def server_variables(self):
        return self.variables


@dataclass
class MadeUpLab:
    """`cost` and `refusal` get the server's variables, with `version`, `allocator` and its environment."""

    cost: Callable
    noise: float = 0.002  # of each start
    drift: float = 0.05  # of each round
    seed: int = 1
    defaults: dict = field(default_factory=dict)  # by version
    refusal: Callable = lambda server: None
    broken_builds: tuple = ()
    steps_in_budget: float = math.inf
    more_metrics: Callable = lambda server: {}
    counters: dict = field(default_factory=dict)
    facts: dict = field(default_factory=dict)
    matrices: dict = field(default_factory=dict)

    def __call__(self, matrix, folder):
        if len(self.matrices) >= self.steps_in_budget and folder not in self.matrices:
            raise BudgetSpentError(None)
        if any(build.version in self.broken_builds for build in matrix.builds.values()):
            raise NotSetUpError("it does not compile")
        self.matrices[folder] = matrix = Matrix.model_validate_json(matrix.model_dump_json())
        variants, found = Plan(matrix).variants, []
        for number in range(1, matrix.rounds.max + 1):
            chance = random.Random(f"{self.seed} {folder} {number}")
            level = chance.gauss(0, self.drift)
            for variant in variants:
                found += self._start(matrix, variant, number, level + chance.gauss(0, self.noise))
        return Study(folder, matrix.name, found, matrix, {"db1": self.facts})

    def _start(self, matrix, variant, number, luck):
        version = matrix.builds[variant.labels["build"]].version
        variables = {"version": version, **self.defaults.get(version, {})}
        for name, value in variant.options.items():
            if not name.startswith("loose_") or variable_name(name) in variables:
                variables[variable_name(name)] = "OFF" if is_negated(name) else value or "ON"
        allocator = matrix.allocator(variant.labels["allocator"])
        server = {**variables, "allocator": allocator.library, **allocator.env}
        why = self.refusal(server)

        def metrics(cell):
            cost = self.cost({**server, "threads": cell["threads"]}) * math.exp(luck)
            return {"qps": 10_000 / cost, "tps": 625 / cost, "rss_peak_bytes": 5e8 * cost, "duration_s": 10}

        return [
            Measurement(
                *("db1", number, cell, Status.INVALID if why else Status.OK, why or ""),
                implied={**variant.implied, **variant.configured},
                metrics={} if why else metrics(cell) | self.more_metrics(server),
                details=_Variables(variables, self.counters),
            )
            for cell in variant.cells
        ]


def build(version):
    return {"flavor": "mysql", "version": version, "source": "vendor"}


def two_configs(**keys):
    """They differ in every one of OPTIONS, which are `a` in the baseline and `b` in the other."""
    configs = {
        name: {"mysqld": dict.fromkeys(OPTIONS, value)} for name, value in (("old", "a"), ("new", "b"))
    }
    return {"builds": {"mysql": build("8.4.2")}, "configs": configs, **keys}


def costing(**costs):
    """Each option adds its cost where it is `b`."""
    return lambda server: 1 + sum(cost for name, cost in costs.items() if server.get(name) == "b")


def steps_of(matrix, lab, metric=None):
    return Steps.of(Plan(Matrix.model_validate(matrix)), metric, Path("results"), lab)


def explained(matrix, lab, metric=None):
    return explain(steps_of(matrix, lab, metric), 0.03)


def named(found):
    return [{setting.name for setting in cause.settings} for cause in found.causes]


def patch(server):
    return int(server["version"].rpartition(".")[2])


def bisected(lab, good="8.0.11", bad="8.0.42", metric=None):
    steps = steps_of({"builds": {"mysql": build(good)}}, lab, metric)
    return bisect(steps, history(steps.plan, good, bad), 0.03)


def tuned(lab, metric=None, deadline=None, **keys):
    found = Tuning(steps_of({"builds": {"mysql": build("8.4.2")}, **keys}, lab, metric), 0.03, deadline)
    found.run()
    return found
