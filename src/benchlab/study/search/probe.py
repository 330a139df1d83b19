"""A probe is one server that a search measures. A step's matrix holds a few, each as a config."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from benchlab.core.errors import BadInputError
from benchlab.host.records.running import AS_FOUND
from benchlab.matrix.axes import CLIENT_AXES, WORK_AXES
from benchlab.matrix.my_cnf.key import MatrixBuild, MyCnf
from benchlab.matrix.running_server import ServerEntry
from benchlab.matrix.schema import Config, Matrix
from benchlab.matrix.software import AllocatorEntry
from benchlab.plan.client_axes import ClientAxes
from benchlab.plan.variants import Plan, Variant


@dataclass(frozen=True)
class Probe:
    """Its config also holds the matrix's own `mysqld`, so that a search can take an option away."""

    name: str
    config: Config
    build: MatrixBuild | ServerEntry
    allocator: AllocatorEntry
    my_cnf: MyCnf | None  # the one that it runs with, from wherever the matrix gives it

    @classmethod
    def of(cls, plan: Plan, variant: Variant, name: str) -> "Probe":
        matrix, labels = plan.matrix, variant.labels
        chosen = {axis: value for axis, value in variant.axes.items() if axis in matrix.axes}
        values = {axis: chosen[axis] for axis in chosen.keys() & Config.model_fields.keys() - {"my_cnf"}}
        build, file = matrix.build_axis[labels["build"]], variant.my_cnf.file if variant.my_cnf else None
        # A build's own options stay with it, or the build that loads the data would get them too.
        inherited = {
            *variant.from_my_cnf,
            *(n for n, v in build.mysqld.items() if variant.options.get(n) == v),
        }
        config = Config.model_validate(
            {
                **values,
                **variant.configured,
                "build": labels["build"],
                "allocator": None if labels["allocator"] == AS_FOUND else labels["allocator"],
                "migrate": matrix.migration(variant.axes),
                "mysqld": {name: value for name, value in variant.options.items() if name not in inherited},
                "my_cnf": file
                if isinstance(build, MatrixBuild) and file is not (build.my_cnf or matrix.my_cnf)
                else None,
            }
        )
        return cls(name, config, build, matrix.allocator(labels["allocator"]), file)

    def has_the_code_of(self, other: "Probe") -> bool:
        mine, theirs = (
            build.identity
            if isinstance(build, ServerEntry)
            else build.software.model_dump(exclude={"mysqld"})
            for build in (self.build, other.build)
        )
        return mine == theirs

    @property
    def is_running(self) -> bool:
        return isinstance(self.build, ServerEntry)


def matrix_of(plan: Plan, probes: Sequence[Probe]) -> Matrix:
    """With the work of `plan`. The first probe is the baseline."""
    matrix = plan.matrix
    loader = {name: matrix.builds[name] for name in filter(None, [matrix.dataset.loaded_by])}
    return matrix.model_copy(
        update={
            "builds": loader | {probe.config.build: probe.build for probe in probes if not probe.is_running},
            "servers": {probe.config.build: probe.build for probe in probes if probe.is_running},
            "allocators": {name: probe.allocator for probe in probes if (name := probe.config.allocator)},
            "configs": {probe.name: probe.config for probe in probes},
            "axes": {axis: plan.values(axis) for axis in WORK_AXES if axis in matrix.axes},
            "exclude": _not_shared(plan),
            "mysqld": {},
            "my_cnf_axis": {},
            "tune": {},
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
