"""What a cell means beyond its labels. Results under one label must all mean the same."""

from collections.abc import Mapping

from pydantic import BaseModel

from benchlab.catalog.workload_table import TPCC
from benchlab.core.masking import masked_value
from benchlab.core.names import digest
from benchlab.core.option_names import variable_name
from benchlab.core.options import Options
from benchlab.host.generators.scripts import short_names
from benchlab.host.records.running import AS_FOUND
from benchlab.matrix.my_cnf.key import UNKNOWN
from benchlab.matrix.schema import Matrix
from benchlab.plan.capacity import steering_limits
from benchlab.plan.my_cnf.given_my_cnf import GivenMyCnf, consequences, located
from benchlab.plan.variants import Variant

Meaning = dict[str, str]

# It only lets a start succeed, so a change retakes what failed and leaves what is ok.
DROPS_UNKNOWN = "my_cnf_drops_unknown"
# What the build did not know. Only a job has it, and it follows from the binary and the file.
DROPPED = "my_cnf_dropped"
# These two follow from them as well.
TRANSLATED = "my_cnf_translated"
CONSEQUENCES = "my_cnf_consequences"
MIGRATION = "migrate"
SERVER = "servers."
NO_VALUE = "(no value)"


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
    return {prefix: masked_value(prefix, str(value))} if value else {}


def _stated(section: BaseModel, *even_as_defaults: str) -> dict[str, object]:
    """Any other key counts only once it is changed, so that a new default blocks no study from resuming."""
    return section.model_dump(include=set(even_as_defaults)) | section.model_dump(exclude_defaults=True)


def _spelled(options: Options) -> dict[str, object]:
    return {name: NO_VALUE if value is None else value or '""' for name, value in options.items()}


def _of_my_cnf(given: GivenMyCnf) -> dict[str, object]:
    """What is set aside, a comment, or a line's place has no meaning."""
    stated = given.as_stated
    unknown = [line for line in given.dropped if variable_name(line.name) in given.unknown]
    parts: dict[str, object] = {
        "my_cnf": _spelled(stated.options),
        "my_cnf_given": True,
        DROPS_UNKNOWN: UNKNOWN in given.file.drop,
        DROPPED: located(unknown),
        TRANSLATED: given.build.on_host and given.translated,
        CONSEQUENCES: consequences(given, unknown),
    }
    for line in stated.undecided:
        key = f"my_cnf[{line.group}].{line.name}"
        parts[key] = f"{parts.get(key, '')} {line.value}".strip()
    return parts


def of_variant(matrix: Matrix, variant: Variant) -> Meaning:
    matrix = matrix.narrowed(variant.axes)
    labels, loader = variant.labels, matrix.dataset.loaded_by
    allocator = labels["allocator"]
    parts = {
        **{
            f"builds.{name}": matrix.builds[name].software.model_dump(exclude={"mysqld"})
            for name in (labels["build"], None if variant.is_running else loader)
            if name in matrix.builds
        },
        f"{SERVER}{labels['build']}": variant.is_running and matrix.servers[labels["build"]].identity,
        f"allocators.{allocator}": allocator != AS_FOUND and matrix.allocator(allocator),
        f"configs.{labels.get('config')}": variant.configured,
        MIGRATION: (file := matrix.migration(variant.axes)) and f"sha256 {file.sha256[:16]}",
        "mysqld": _spelled(
            {n: value for n, value in variant.options.items() if n not in variant.from_my_cnf}
        ),
        **(_of_my_cnf(variant.my_cnf) if variant.my_cnf else {}),
        # Only tpcc's cells depend on the warehouses, so a study can gain tpcc at any size.
        "dataset": _stated(matrix.dataset, "tables", "rows", "distribution") | {"warehouses": None},
        "client": _stated(matrix.client, "connection", "prepared_statements"),
        "warmup": matrix.warmup,
        "duration": matrix.seconds,
        "events": matrix.events,
        "objective.limits": steering_limits(matrix),
        "mutex_waits": matrix.mutex_waits,
        "hosts": matrix.hosts,
        "interleave": matrix.is_sliced and matrix.interleave,
    }
    return {key: text for name, part in parts.items() for key, text in _flat(name, part).items()}


def of_workload(matrix: Matrix, name: str) -> Meaning:
    own = matrix.workloads.get(name)
    if not own:
        return _flat("dataset.warehouses", matrix.dataset.warehouses) if name == TPCC else {}
    names = short_names(own.files)
    files = {names[path]: f"text {digest(text)}" for path, text in own.files.items()}
    include = [names.get(path, path) for path in own.include]
    contents = {
        "schema": own.dump and f"sha256 {own.dump.sha256[:16]}",
        "sql": own.sql and f"sha256 {own.sql.sha256[:16]}",
        # An earlier release drew a log that writes, and dropped the settings of any log.
        "replay": "once" if own.sql and own.sql.is_replayed else own.replay,
        "session_settings": own.sql and own.sql.has_settings and "kept",
        "transactions": own.transactions
        and f"text {digest([each.model_dump() for each in own.transactions])}",
    }
    return _flat(
        f"workloads.{name}",
        {**own.model_dump(exclude={"in_any_database"}), **contents, "include": include, "files": files},
    )


def of_cell(matrix: Matrix, variant: Variant, workload: str) -> Meaning:
    return of_variant(matrix, variant) | of_workload(matrix, workload)


def changed_keys(matrix: Matrix, old: Mapping[str, str], new: Meaning) -> list[str]:
    """Whether a script has a `prepare` is left aside until sysbench has been asked."""
    unknown = {f"workloads.{name}.prepare" for name, own in matrix.workloads.items() if own.prepare is None}
    unknown |= {DROPPED, TRANSLATED, CONSEQUENCES}
    return [key for key in sorted({*old, *new} - unknown) if old.get(key) != new.get(key)]
