"""A search's steps. Each is an ordinary study of a few probes, which gains rounds until it is clear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchlab.catalog.metrics import OF_PROCESS_MEMORY, Metric
from benchlab.core.errors import BadInputError, LabError
from benchlab.core.names import slug
from benchlab.core.units import counted
from benchlab.matrix.objective import Objective
from benchlab.matrix.schema import Matrix, Rounds
from benchlab.plan.capacity import refuse_other_question, steering_limits
from benchlab.plan.default_metric import default_metric
from benchlab.plan.jobs.slices import obstacles
from benchlab.plan.variants import Plan
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Study
from benchlab.stats.ranking.objective import metric_for
from benchlab.stats.shares import Readings
from benchlab.study.search.probe import Probe, matrix_of
from benchlab.study.search.study_runner import BudgetSpentError, NotSetUpError

FOLDER = "steps"
GAP = "gap"  # the purpose of the first step, which alone is profiled
LOOKS = 3
_FEWEST_ROUNDS = 3


@dataclass(frozen=True)
class Step:
    folder: Path
    readings: Readings
    study: Study | None  # None if its probes could not be set up


@dataclass
class Steps:
    plan: Plan
    metric: Metric
    folder: Path  # holds the step that measures a gap, and the others under FOLDER
    measure: Callable[[Matrix, Path], Study]
    say: Callable[[str], None] = lambda _: None
    in_slices: bool = False
    limits: dict[str, float] = field(default_factory=dict)  # that its studies are judged by
    is_cut_short: bool = False  # by the budget
    taken: dict[Path, Step] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        plan: Plan,
        metric_name: str | None,
        folder: Path,
        measure: Callable[[Matrix, Path], Study],
        say: Callable[[str], None] = lambda _: None,
    ) -> "Steps":
        matrix = plan.matrix
        if matrix.finds_capacity:
            refuse_other_question(Objective(metric=metric_name), matrix.objective)
        fixed = {bool(client.events_per_second(matrix)) for v in plan.variants for client in v.clients}
        begun = ResultsFolder(folder).matrix()
        # A search that began on qps goes on with it, or it would lose its steps.
        default = None if begun and begun.objective.metric == "qps" else default_metric(plan)
        metric = metric_for(metric_name or matrix.objective.metric or default, fixed == {True})
        if metric.is_throughput and True in fixed:
            raise BadInputError(
                "a fixed rate sets the throughput; name a latency with --metric, or keep only `rate: 0`"
            )
        if metric_name and metric.name != metric_name:
            raise BadInputError(f"a fixed rate sets {metric_name}; name a latency with --metric")
        if metric.name in OF_PROCESS_MEMORY and len(plan.started) < len(plan.variants):
            raise BadInputError(
                f"a running server keeps what each trial left, so a search on {metric.title} needs a build"
            )
        steps = cls(plan, metric, folder, measure, say, limits=steering_limits(matrix))
        least_suited = Probe.of(plan, max(plan.variants, key=lambda variant: variant.is_running), "any")
        why = next(obstacles(Plan(steps._matrix([least_suited], 1))), None)
        if why and matrix.is_sliced:
            raise BadInputError(f"{why}; use `interleave: starts`")
        may_slice = not why and (not begun or begun.is_sliced)
        steps.in_slices = matrix.is_sliced if "interleave" in matrix.model_fields_set else may_slice
        return steps

    @property
    def rounds(self) -> list[int]:
        """After each of these a step may stop."""
        given = self.plan.matrix.rounds
        first = max(given.min, _FEWEST_ROUNDS)
        return [min(count, 1000) for count in (first, 2 * first, max(4 * first, given.max))]

    @property
    def starts(self) -> int:
        """How many times a server was started for a measurement, in all steps."""
        studies = [step.study for step in self.taken.values() if step.study]
        return sum(
            len({(m.host, m.round, m.cell["config"], m.sliced) for m in study.measurements})
            for study in studies
        )

    def take(
        self,
        purpose: str,
        probes: Sequence[Probe],
        is_clear: Callable[[Readings], bool],
        rounds: Sequence[int] = (),
    ) -> Step:
        """The first probe is the reference. Steps of one purpose and the same probes share their rounds."""
        probes = list({probe.name: probe for probe in probes}.values())
        folder = self.folder if purpose == GAP and not self.taken else self._folder(purpose, probes)
        for count in rounds or self.rounds:
            self.say(f"{purpose}: {counted(len(probes), 'variant')}, {counted(count, 'round')}")
            matrix = self._matrix(probes, count)
            if purpose != GAP and self.metric.name != "allocator_cpu_share":
                matrix = matrix.model_copy(update={"profile": False})
            try:
                step = self.read(self.measure(matrix, folder), probes[0].name, count)
            except BudgetSpentError as spent:
                if spent.study:
                    self.taken[folder] = Step(folder, Readings(self.metric, {}, {}), spent.study)
                raise
            except NotSetUpError as error:
                failures = {probe.name: str(error) for probe in probes[1:]}
                return Step(folder, Readings(self.metric, {}, failures), None)
            self.taken[folder] = step
            if why := step.readings.failures.get(probes[0].name):
                raise NoResultError(probes[0].name, why, step)
            if is_clear(step.readings):
                break
        return step

    def has_begun(self, purpose: str, probes: Sequence[Probe]) -> bool:
        return self._folder(purpose, probes).exists()

    def _folder(self, purpose: str, probes: Sequence[Probe]) -> Path:
        return self.folder / FOLDER / slug(purpose, self._matrix(probes, 1).model_dump(mode="json"))

    def read(self, study: Study, reference: str, rounds: int) -> Step:
        """Later rounds are left out, so that a search which resumes decides as it did before."""
        study = replace(study, measurements=[m for m in study.measurements if (m.round or 0) <= rounds])
        return Step(study.folder, Readings.of(study, self.metric, reference, min(rounds, 2)), study)

    def _matrix(self, probes: Sequence[Probe], rounds: int) -> Matrix:
        return matrix_of(self.plan, probes).model_copy(
            update={
                "rounds": Rounds(min=rounds, max=rounds),
                "objective": Objective(metric=self.metric.name, limits=self.limits),
                "interleave": "slices" if self.in_slices else "starts",
            }
        )


class NoResultError(LabError):
    """A probe that the search cannot do without."""

    def __init__(self, name: str, why: str, step: Step) -> None:
        super().__init__(
            f"{name} has no result in {step.folder}: {why}\n"
            "Once that is fixed, run the same command with --retry-failed"
        )
        self.step = step
