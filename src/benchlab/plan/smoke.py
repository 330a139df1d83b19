"""What `--smoke` shrinks. Builds, engines, allocators, options and workloads all stay."""

from typing import TypeVar

from benchlab.matrix import units
from benchlab.matrix.axes import OPTION_PREFIX, POOL_OPTIONS
from benchlab.matrix.schema import Matrix, Rounds, Warmup

Value = TypeVar("Value", str, str | None)

MOST_THREADS = 4
_POOL = 128 * 2**20
# MySQL splits only a pool of over 1G into instances.
_SPLIT_POOL = 1152 * 2**20
_POOL_KEYS = (
    "buffer_pool",
    *POOL_OPTIONS.values(),
    *(OPTION_PREFIX + name for name in POOL_OPTIONS.values()),
)


def shrink_matrix(matrix: Matrix) -> Matrix:
    dataset, client = matrix.dataset, matrix.client
    return matrix.model_copy(
        update={
            "smoke": True,
            "dataset": dataset.model_copy(
                update={"tables": min(dataset.tables, 2), "rows": min(dataset.rows, 2000)}
            ),
            "client": client.model_copy(
                update={"cpus": client.cpus and _few_cpus(client.cpus), "rate": min(client.rate, 50)}
            ),
            "warmup": Warmup(events=MOST_THREADS),
            "duration": 1,
            "events": None,
            "rounds": Rounds(min=1, max=1),
        }
    )


def _few_cpus(cpus: str) -> str:
    return "all" if cpus == "all" else "1"


def shrink_values(values: dict[str, Value], split_pool: bool) -> dict[str, Value]:
    """Of a variant's axes or options."""
    shrunk = dict(values)
    for key, value in values.items():
        if key in _POOL_KEYS and value:
            shrunk[key] = units.size_text(min(units.size(value), _SPLIT_POOL if split_pool else _POOL))
        elif key == "cpus" and value:
            shrunk[key] = _few_cpus(value)
    return shrunk
