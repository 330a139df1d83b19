"""What a cell means beyond its labels. Results under one label must all mean the same."""

from pydantic import BaseModel

from benchlab.matrix.schema import Matrix
from benchlab.naming import digest
from benchlab.plan.variants import Variant

Meaning = dict[str, str]


def _flat(prefix: str, value: object) -> Meaning:
    """Empty values are left out, so that a key added in a later release changes no meaning."""
    if isinstance(value, BaseModel):
        value = value.model_dump()
    if isinstance(value, dict):
        return {
            key: text
            for name, inner in value.items()
            for key, text in _flat(f"{prefix}.{name}", inner).items()
        }
    return {prefix: str(value)} if value else {}


def of_variant(matrix: Matrix, variant: Variant) -> Meaning:
    labels, loader = variant.labels, matrix.dataset.loaded_by
    parts = {
        **{
            f"builds.{name}": matrix.builds[name].model_dump(exclude={"mysqld"})
            for name in (labels["build"], loader)
            if name
        },
        f"allocators.{labels['allocator']}": matrix.allocator(labels["allocator"]),
        f"configs.{labels.get('config')}": variant.configured,
        "mysqld": {
            name: "(no value)" if value is None else value or '""' for name, value in variant.options.items()
        },
        "dataset": matrix.dataset,
        "client": matrix.client,
        "warmup": matrix.warmup,
        "duration": matrix.seconds,
        "events": matrix.events,
        "mutex_waits": matrix.mutex_waits,
        "hosts": matrix.hosts,
    }
    return {key: text for name, part in parts.items() for key, text in _flat(name, part).items()}


def of_workload(matrix: Matrix, name: str) -> Meaning:
    own = matrix.workloads.get(name)
    if not own:
        return {}
    files = {file: f"text {digest(text)}" for file, text in own.files.items()}
    return _flat(f"workloads.{name}", {**own.model_dump(), "files": files})


def of_cell(matrix: Matrix, variant: Variant, workload: str) -> Meaning:
    return of_variant(matrix, variant) | of_workload(matrix, workload)
