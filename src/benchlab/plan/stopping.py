"""Keeps a new objective from reopening the adaptive rounds of a study that has begun."""

from benchlab.matrix.schema import Matrix
from benchlab.plan.variants import Plan


def stopping_metric(matrix: Matrix) -> str:
    return matrix.rounds.metric or matrix.objective.metric or "qps"


def as_begun(plan: Plan, begun: Matrix | None) -> Plan:
    """Whoever changes `rounds` as well asks for more rounds, and gets them for the new objective."""
    matrix = plan.matrix
    if (
        not begun
        or matrix.rounds.min == matrix.rounds.max
        or stopping_metric(matrix) == stopping_metric(begun)
    ):
        return plan
    if matrix.rounds != begun.rounds.model_copy(update={"metric": None}):
        return plan
    rounds = matrix.rounds.model_copy(update={"metric": stopping_metric(begun)})
    return Plan(matrix.model_copy(update={"rounds": rounds}))
