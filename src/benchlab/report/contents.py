"""The sections of `compare` and of `report`, in order. Those of `failures` come before them."""

from pathlib import PurePath

from benchlab.catalog.workload_table import BUILT_IN, DBSTRESS, SBTEST, TPCC
from benchlab.core.units import counted, rough_time
from benchlab.matrix.schema import Matrix
from benchlab.report.formats.sections import Section
from benchlab.report.tables import comparison_tables as ratios
from benchlab.report.tables import (
    hosts,
    limits,
    migration_tables,
    my_cnf_files,
    statement_tables,
    tuned,
    work_tables,
)
from benchlab.report.tables import measurement_tables as measured
from benchlab.report.wording import Names, describe, some
from benchlab.stats.compare import Comparisons


def comparison_sections(outcome: Comparisons) -> list[Section]:
    names = Names(outcome)
    return [
        *ratios.overall(outcome, names),
        migration_tables.table(outcome, names),
        *work_tables.tables(outcome, names),
        limits.table(outcome, names),
        *(ratios.by_cell(outcome, names, metric) for metric in outcome.by_cell),
        measured.retries(outcome, names),
        *statement_tables.tables(outcome, names),
        *ratios.variables(outcome),
        *my_cnf_files.sections(outcome),
    ]


def report_chapters(outcome: Comparisons, names: Names) -> dict[str, list[Section]]:
    return {
        "Verdicts": [
            *tuned.sections(outcome),
            *ratios.overall(outcome, names, costs=True),
            migration_tables.table(outcome, names),
            limits.table(outcome, names),
            *(ratios.relative(judged, names) for judged in outcome.judged),
            *ratios.variables(outcome),
        ],
        "Speed": [measured.throughput(outcome, names), measured.tail(outcome, names)],
        "Statements": [*work_tables.tables(outcome, names), *statement_tables.tables(outcome, names)],
        "Memory": [measured.memory(outcome, names), *measured.numa(outcome, names)],
        "CPU": [measured.costs(outcome, names), measured.disk(outcome, names)],
        "Over time": [],
        "Intervals": [ratios.by_cell(outcome, names, metric) for metric in outcome.by_cell],
        "Proof": [*my_cnf_files.sections(outcome), hosts.table(outcome.studies[-1])],
    }


def _data(matrix: Matrix, workloads: list[str]) -> list[str]:
    """The data that these workloads ran on. Imported ones may have any name."""
    schemas, files = set(), []
    for name in workloads:
        if not (own := matrix.workloads.get(name)):
            built_in = BUILT_IN.get(name.partition("_range=")[0])
            schemas.add(built_in.schema if built_in else None)
        elif own.dump or own.prepare:
            files.append(PurePath(own.dump.path if own.dump else str(own.script)).name)
        else:
            schemas.add(SBTEST)
    data, is_sized = matrix.dataset, "rows" not in matrix.axes
    tables = counted(data.tables, "table") + (f" of {counted(data.rows, 'row')}" if is_sized else "")
    sizes = {SBTEST: tables, DBSTRESS: counted(data.rows, "object") if is_sized else "dbstress's tables"}
    drawn = [size for schema, size in sizes.items() if schema in schemas]
    return [
        f"{some(drawn)}, {data.distribution}" if drawn else "",
        counted(data.warehouses, "warehouse") if TPCC in schemas else "",
        f"data from {some(dict.fromkeys(files))}" if files else "",
    ]


def scope(outcome: Comparisons, names: Names) -> str:
    """One line on what was measured: what every cell has in common, and how much there is."""
    study = outcome.studies[-1]
    fixed = {axis: values[0] for axis, values in names.values.items() if len(values) == 1}
    parts = [describe(fixed, [axis for axis in fixed if all(axis in cell.axes for cell in outcome.cells)])]
    if matrix := study.matrix:
        each = f"{matrix.events:,} events" if matrix.events else rough_time(matrix.seconds)
        parts += [*_data(matrix, names.values.get("workload", [])), f"{each} per measurement"]
    ok = sum(len(cell.ok) for cell in outcome.cells)
    total, cells = counted(len(study.measurements), "measurement"), counted(len(outcome.cells), "cell")
    parts.append(f"{ok:,} of {total} ok, in {cells}")
    if outcome.left:
        parts.append("unfinished")
    return " · ".join(filter(None, parts))


def sides(outcome: Comparisons) -> str:
    named = describe(outcome.baseline, outcome.baseline)
    if outcome.two_studies:
        old, new = outcome.studies
        return f"{new.folder} against {old.folder}" + (f" ({named})" if named else "")
    return f"{outcome.studies[0].name}, against {named}"
