"""The sections of `compare` and of `report`, in order. Those of `failures` come before them."""

from benchlab.catalog.workload_table import TPCC
from benchlab.core.units import rough_time
from benchlab.report import comparison_tables as ratios
from benchlab.report import limits, my_cnf_files, statement_tables
from benchlab.report import measurement_tables as measured
from benchlab.report.sections import Section
from benchlab.report.wording import Names, counted, describe
from benchlab.stats.compare import Outcome


def comparison_sections(outcome: Outcome) -> list[Section]:
    names = Names(outcome)
    return [
        *ratios.overall(outcome, names),
        limits.table(outcome, names),
        *(ratios.by_cell(outcome, names, metric) for metric in outcome.by_cell),
        measured.retries(outcome, names),
        *statement_tables.tables(outcome, names),
        *ratios.variables(outcome),
        *my_cnf_files.sections(outcome),
    ]


def report_chapters(outcome: Outcome, names: Names) -> dict[str, list[Section]]:
    return {
        "Verdicts": [
            *ratios.overall(outcome, names, costs=True),
            limits.table(outcome, names),
            *(ratios.relative(judged, names) for judged in outcome.judged),
            *ratios.variables(outcome),
        ],
        "Speed": [measured.throughput(outcome, names)],
        "Statements": statement_tables.tables(outcome, names),
        "Memory": [measured.memory(outcome, names), *measured.numa(outcome, names)],
        "CPU": [measured.costs(outcome, names), measured.disk(outcome, names)],
        "Over time": [],
        "Intervals": [ratios.by_cell(outcome, names, metric) for metric in outcome.by_cell],
        "Proof": [*my_cnf_files.sections(outcome), measured.hosts(outcome)],
    }


def scope(outcome: Outcome, names: Names) -> str:
    """One line on what was measured: what every cell has in common, and how much there is."""
    study = outcome.studies[-1]
    fixed = {axis: values[0] for axis, values in names.values.items() if len(values) == 1}
    parts = [describe(fixed, [axis for axis in fixed if all(axis in cell.axes for cell in outcome.cells)])]
    if matrix := study.matrix:
        each = f"{matrix.events:,} events" if matrix.events else rough_time(matrix.seconds)
        data = matrix.dataset
        rows = "" if "rows" in matrix.axes else f" of {data.rows:,} rows"
        used = names.values.get("workload", [])
        has_tpcc = TPCC in used and TPCC not in matrix.workloads
        parts += [
            ""
            if has_tpcc and len(used) == 1
            else f"{counted(data.tables, 'table')}{rows}, {data.distribution}",
            counted(data.warehouses, "warehouse") if has_tpcc else "",
            f"{each} per measurement",
        ]
    ok = sum(len(cell.ok) for cell in outcome.cells)
    total, cells = counted(len(study.measurements), "measurement"), counted(len(outcome.cells), "cell")
    parts.append(f"{ok:,} of {total} ok, in {cells}")
    if outcome.left:
        parts.append("unfinished")
    return " · ".join(filter(None, parts))


def sides(outcome: Outcome) -> str:
    named = describe(outcome.baseline, outcome.baseline)
    if outcome.two_studies:
        old, new = outcome.studies
        return f"{new.folder} against {old.folder}" + (f" ({named})" if named else "")
    return f"{outcome.studies[0].name}, against {named}"
