"""Which data sets a plan loads: one for each build, engine and whatever else shapes the files."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

from benchlab.catalog.servers import SHAPES_FILES
from benchlab.catalog.workloads import Schema
from benchlab.core import units
from benchlab.core.names import digest, slug
from benchlab.core.option_names import REDO_OPTIONS, variable_name
from benchlab.core.options import Options, by_variable
from benchlab.host.runner.scripts import short_names
from benchlab.plan import smoke, workloads
from benchlab.plan.variants import Plan, Variant, user_options

_SYSTEM_FILES_BYTES = 250 * 2**20


@dataclass(frozen=True)
class DataSet:
    build: str
    engine: str
    options: Options
    schemas: list[Schema]
    source: "DataSet | None"  # the files that it is upgraded from
    recipe: object  # whatever else decides its content
    rows: str | None = None  # its value of that axis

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


def _identity(schema: Schema) -> object:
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
        self._known: dict[str, DataSet] = {}

    def of(self, variant: Variant) -> DataSet:
        loader, build = self._plan.matrix.dataset.loaded_by, variant.labels["build"]
        source = self._data_set(variant, loader, None) if loader and loader != build else None
        return self._data_set(variant, build, source)

    @cached_property
    def all(self) -> list[DataSet]:
        """Each after the one that it is upgraded from."""
        used = [self.of(variant) for variant in self._plan.variants]
        return list({each.key: each for data in used for each in (data.source, data) if each}.values())

    def _data_set(self, variant: Variant, build: str, source: DataSet | None) -> DataSet:
        matrix, engine = self._plan.matrix, variant.labels["engine"]
        given = user_options(matrix, build, variant.axes)
        given = smoke.shrink_redo(given) if matrix.smoke else given
        options = {
            name: value for name, value in given.items() if SHAPES_FILES.fullmatch(variable_name(name))
        }
        rows = variant.axes.get("rows")
        identity = digest([build, engine, options, source and source.key, rows])
        if identity not in self._known:
            recipe = [
                matrix.builds[build].software.model_dump(exclude={"mysqld"}, exclude_defaults=True),
                matrix.dataset.distribution,
            ]
            schemas = self._schemas(engine, rows)
            # A user's `prepare` is offered the size, which its schema does not show.
            if rows and not all(schema.rows for schema in schemas):
                recipe.append(rows)
            if matrix.client.host:
                recipe.append("its account has a password")
            self._known[identity] = DataSet(build, engine, options, schemas, source, recipe, rows)
        return self._known[identity]
