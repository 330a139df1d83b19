"""Which data sets a plan loads: one for each build, engine and whatever else shapes the files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from benchlab.catalog.servers import SHAPES_FILES, SHAPES_OWN_DATA
from benchlab.catalog.workloads import WorkloadSchema
from benchlab.core import units
from benchlab.core.names import digest, slug
from benchlab.core.option_names import REDO_OPTIONS, variable_name
from benchlab.core.options import Options, by_variable
from benchlab.host.generators.scripts import short_names
from benchlab.matrix.sql.keys import MigrationEntry
from benchlab.plan import smoke, workloads
from benchlab.plan.variants import Plan, Variant, user_options

_SYSTEM_FILES_BYTES = 250 * 2**20


@dataclass(frozen=True)
class DataSet:
    build: str
    engine: str
    options: Options
    schemas: list[WorkloadSchema]
    source: "DataSet | None"  # the files that it is upgraded or migrated from
    recipe: object  # whatever else decides its content
    rows: str | None = None  # its value of that axis
    time_zones: Sequence[str] = ()
    migration: MigrationEntry | None = None
    database: str = ""  # that the migration runs in

    @property
    def lineage(self) -> list["DataSet"]:
        """From the one that is loaded to this one."""
        return [*(self.source.lineage if self.source else ()), self]

    @cached_property
    def key(self) -> str:
        parts = [
            self.options,
            [_identity(schema) for schema in self.schemas],
            self.source and self.source.key,
        ]
        return slug(self.engine, [self.recipe, *parts])

    @property
    def table_bytes(self) -> int:
        return sum(schema.size_bytes for schema in self.schemas)

    @property
    def size_bytes(self) -> int:
        """An estimate, for one copy."""
        values = by_variable(self.options)
        redo = sum(_size(values.get(name)) * files for name, files in REDO_OPTIONS.items())
        return self.table_bytes + redo + _SYSTEM_FILES_BYTES


def _identity(schema: WorkloadSchema) -> object:
    """Spelled out field by field, because any change to this loads every host's data again."""
    script, names = schema.script, short_names(schema.script.files)
    files = {names[path]: text for path, text in script.files.items()}
    return {
        "name": schema.name,
        "script": {"name": script.name, "options": script.options, "files": files},
        "rows": schema.rows,
        "load_threads": schema.load_threads,
        "size_bytes": schema.size_bytes,
    }


def _size(value: str | None) -> int:
    try:
        return units.size(value or 0)
    except ValueError:  # the server will name it
        return 0


class DataSets:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._schemas = cache(partial(workloads.schemas, plan))
        self._groups = {name: group for group in workloads.groups(plan) for name in group}
        self._known: dict[str, DataSet] = {}

    def parts(self, variant: Variant) -> list[Variant]:
        """A server has one data set, so a variant needs a start for each that its workloads have."""
        groups = dict.fromkeys(self._groups[client.workload] for client in variant.clients)
        return [
            replace(variant, clients=tuple(each for each in variant.clients if each.workload in group))
            for group in groups
        ]

    def group_of(self, variant: Variant) -> tuple[str, ...]:
        return self._groups[variant.clients[0].workload]

    def of(self, variant: Variant) -> DataSet:
        """That of its first part."""
        matrix, build = self._plan.matrix, variant.labels["build"]
        loader = matrix.dataset.loaded_by
        source = (
            self._data_set(variant, str(loader), None)
            if loader not in (None, build) and not variant.is_running
            else None
        )
        data = self._data_set(variant, build, source)
        if not (migration := matrix.migration(variant.axes)):
            return data
        database = workloads.workload(matrix, self.group_of(variant)[0]).schema
        recipe = [data.recipe, migration.sha256, database]
        return replace(data, source=data, recipe=recipe, migration=migration, database=database)

    @cached_property
    def all(self) -> list[DataSet]:
        """Those that the host keeps, each after the one that it is made from."""
        used = [self.of(part) for variant in self._plan.started for part in self.parts(variant)]
        return list({each.key: each for data in used for each in data.lineage}.values())

    def _data_set(self, variant: Variant, build: str, source: DataSet | None) -> DataSet:
        matrix, engine = self._plan.matrix, variant.labels["engine"]
        given = user_options(matrix, build, variant.axes)
        given = smoke.shrink_redo(given) if matrix.smoke else given
        rows, group = variant.axes.get("rows"), self.group_of(variant)
        is_own = any(name in matrix.workloads and matrix.workloads[name].has_own_data for name in group)
        kinds = (SHAPES_FILES, SHAPES_OWN_DATA) if is_own else (SHAPES_FILES,)
        options = {
            name: value
            for name, value in given.items()
            if any(kind.fullmatch(variable_name(name)) for kind in kinds)
            if not (variant.is_running and variable_name(name) in REDO_OPTIONS)
        }
        identity = digest([build, engine, options, source and source.key, rows, group])
        if identity not in self._known:
            software = matrix.builds[build].software if build in matrix.builds else None
            recipe: list[object] = [
                software and software.model_dump(exclude={"mysqld"}, exclude_defaults=True),
                matrix.dataset.distribution,
            ]
            schemas = self._schemas(engine, rows, group)
            # A user's `prepare` is offered the size, which its schema does not show.
            if rows and not all(schema.rows for schema in schemas):
                recipe.append(rows)
            if matrix.client.host:
                recipe.append("its account has a password")
            if zones := workloads.time_zones(matrix, group):
                recipe.append(zones)
            self._known[identity] = DataSet(build, engine, options, schemas, source, recipe, rows, zones)
        return self._known[identity]
