"""A probe is one server that a search measures. A step's matrix holds a few, each as a config."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from benchlab.core.errors import BadInputError
from benchlab.matrix.axes import CLIENT_AXES, WORK_AXES
from benchlab.matrix.my_cnf import MatrixBuild
from benchlab.matrix.schema import Config, Matrix
from benchlab.matrix.software import Allocator
from benchlab.plan.client_axes import ClientAxes
from benchlab.plan.variants import Plan, Variant


@dataclass(frozen=True)
class Probe:
    """Its config holds every option that the matrix gave it, so that a search can also take one away."""

    name: str
    config: Config
    build: MatrixBuild
    allocator: Allocator

    @classmethod
    def of(cls, plan: Plan, variant: Variant, name: str) -> "Probe":
        matrix, labels = plan.matrix, variant.labels
        chosen = {axis: value for axis, value in variant.axes.items() if axis in matrix.axes}
        values = {axis: chosen[axis] for axis in chosen.keys() & Config.model_fields.keys() - {"my_cnf"}}
        config = Config.model_validate(
            {
                **values,
                **variant.configured,
                "build": labels["build"],
                "allocator": labels["allocator"],
                "mysqld": {n: value for n, value in variant.options.items() if n not in variant.from_my_cnf},
                "my_cnf": variant.my_cnf and variant.my_cnf.file,
            }
        )
        build = matrix.builds[labels["build"]].model_copy(update={"mysqld": {}, "my_cnf": None})
        return cls(name, config, build, matrix.allocator(labels["allocator"]))


def matrix_of(plan: Plan, probes: Sequence[Probe]) -> Matrix:
    """With the work of `plan`. The first probe is the baseline."""
    matrix = plan.matrix
    loader = {name: matrix.builds[name] for name in filter(None, [matrix.dataset.loaded_by])}
    return matrix.model_copy(
        update={
            "builds": loader | {probe.config.build: probe.build for probe in probes},
            "allocators": {probe.config.allocator: probe.allocator for probe in probes},
            "configs": {probe.name: probe.config for probe in probes},
            "axes": {axis: plan.values(axis) for axis in WORK_AXES if axis in matrix.axes},
            "exclude": _not_shared(plan),
            "mysqld": {},
            "my_cnf": None,
            "my_cnf_axis": {},
            "baseline": {"config": probes[0].name},
        }
    )


def _not_shared(plan: Plan) -> list[dict[str, list[str]]]:
    """The work that the matrix excludes for any variant."""
    axes = [axis for axis in CLIENT_AXES if plan.values(axis)]
    every = [dict(zip(axes, values, strict=True)) for values in product(*map(plan.values, axes))]
    lacking = [each for each in every if not all(ClientAxes.of(each) in v.clients for v in plan.variants)]
    if lacking == every:
        raise BadInputError("the variants have no workload and thread count in common; remove an exclusion")
    return [{axis: [value] for axis, value in each.items()} for each in lacking]
