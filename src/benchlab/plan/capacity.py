"""`rate: auto`: what it suits, and what its trials are told."""

from benchlab.catalog.metrics import BY_NAME, CAPACITY
from benchlab.core.errors import BadInputError
from benchlab.host.records.job import CapacityJob
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.objective import Objective
from benchlab.matrix.schema import Matrix

_TRIALS_PER_RUN = 6
_SHORTEST_TRIAL_SECONDS = 3
# Full speed, and five halvings.
USUAL_TRIALS = 6
_ONLY_CAPACITY = f"with `rate: auto` the variants run at different rates, so only {CAPACITY} compares them"


def steering_limits(matrix: Matrix) -> dict[str, float]:
    """Those that a lower rate helps to keep. The others are judged on the last run alone."""
    limits = matrix.objective.limits if matrix.finds_capacity else {}
    return {name: limit for name, limit in limits.items() if BY_NAME[name].is_latency}


def trial_seconds(matrix: Matrix) -> int:
    return min(matrix.seconds, max(_SHORTEST_TRIAL_SECONDS, matrix.seconds // _TRIALS_PER_RUN))


def job(matrix: Matrix, log_pace: float) -> CapacityJob | None:
    if not matrix.finds_capacity:
        return None
    return CapacityJob(steering_limits(matrix), trial_seconds(matrix), log_pace)


def refuse_other_question(asked: Objective, measured: Objective) -> None:
    """Each variant ran at the rate that was found for the limits on latency, and at no other."""
    if asked.metric not in (None, CAPACITY):
        raise BadInputError(f"{_ONLY_CAPACITY}; to compare {asked.metric}, measure at a fixed rate")
    for name, limit in asked.limits.items():
        if BY_NAME[name].is_latency and limit != measured.limits.get(name):
            raise BadInputError(
                f"the capacity was found for other limits; put {name} in the matrix, and use another --out"
            )


def refuse_unsuited(matrix: Matrix) -> None:
    if not matrix.finds_capacity:
        if CAPACITY in (matrix.objective.metric, *matrix.objective.limits):
            raise MistakeError(f"only `rate: auto` under `axes` measures {CAPACITY}", "objective")
        return
    if len(matrix.axes["rate"]) > 1:
        raise MistakeError("auto chooses its own rates; list no other beside it", "axes", "rate")
    if matrix.events:
        raise MistakeError("`rate: auto` needs a `duration` in place of this", "events")
    if matrix.objective.metric not in (None, CAPACITY):
        raise MistakeError(f"{_ONLY_CAPACITY}; leave this out, or make it a limit", "objective", "metric")
    if "latency_percentile_ms" in matrix.objective.limits:
        raise MistakeError("name the percentile, as in latency_p95_ms", "objective", "limits")
