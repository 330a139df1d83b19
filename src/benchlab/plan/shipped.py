"""Lets a study go on with the edition of a shipped matrix that it began with."""

from collections.abc import Sequence

from benchlab.core.paths import LAB
from benchlab.matrix.schema import Matrix
from benchlab.plan.load import find_matrix
from benchlab.plan.variants import Plan

# The builds of the shipped matrices once lacked this, and a study must not change under its results.
_ADDED = "innodb_redo_log_capacity"


def as_begun(plan: Plan, name: str, assignments: Sequence[str], begun: Matrix | None) -> Plan:
    """`plan` was loaded from the matrix `name`, and `begun` is what its results folder holds."""
    is_shipped = find_matrix(name).resolve().parent == (LAB / "matrices").resolve()
    if not begun or not is_shipped or any(_ADDED in each.replace("-", "_") for each in assignments):
        return plan
    builds = dict(plan.matrix.builds)
    for label, build in begun.builds.items():
        if label in builds and _ADDED not in build.mysqld:
            options = {option: value for option, value in builds[label].mysqld.items() if option != _ADDED}
            builds[label] = builds[label].model_copy(update={"mysqld": options})
    return Plan(plan.matrix.model_copy(update={"builds": builds}))
