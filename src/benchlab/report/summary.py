"""What `run` prints at its end."""

import math

from rich.console import Console

from benchlab.report import comparison_tables, measurement_tables
from benchlab.report.answer import answer
from benchlab.report.failures import failure_sections
from benchlab.report.sections import Row, Section, Tone
from benchlab.report.text import print_paragraph, print_sections
from benchlab.report.wording import Names, change, figure, interval, tone, verdict
from benchlab.results.model import Study
from benchlab.stats.compare import Outcome, compare_within
from benchlab.stats.pairing import matches
from benchlab.stats.verdicts import QPS

MOST_ROWS = 200


def print_summary(study: Study, console: Console) -> None:
    outcome = compare_within(study)
    names = Names(outcome)
    sections = [
        *failure_sections(outcome),
        _cells(outcome, names),
        comparison_tables.overall(outcome, names),
        measurement_tables.retries(outcome, names),
    ]
    print_sections(console, sections, MOST_ROWS)
    print_paragraph(console, answer(outcome), "bold")


def _cells(outcome: Outcome, names: Names) -> Section:
    compared = {row.pairs[0].new: row for row in outcome.by_cell[QPS]}
    rows = []
    for cell in measurement_tables.in_order(outcome.cells, names):
        qps, p95, rss = (
            figure(name, cell.typical(name)) for name in ("qps", "latency_p95_ms", "rss_peak_bytes")
        )
        row = compared.get(cell)
        shade: Tone = ""
        if not cell.ok:
            status = (cell.failures or cell.measurements)[-1].status if cell.measurements else "not measured"
            against, shade = ["", "", str(status)], "bad" if cell.failures else ""
        elif row:
            against, shade = [change(row.ratio), interval(row), verdict(row)], tone(row)
        else:
            against = ["", "", "baseline" if outcome.baseline and matches(cell, outcome.baseline) else ""]
        if row and row.figures and (old := row.pairs[0].old):
            before, after = row.figures
            qps = figure("qps", after)
            if not math.isclose(before, old.typical("qps") or 0):
                shared = [f"{names.side(old.labels)} (shared rounds)", figure("qps", before)]
                rows.append(Row([*shared, "", "", "baseline", "", ""], names.group(cell.labels)))
        cells = [names.side(cell.labels), qps, *against, p95, rss]
        rows.append(Row(cells, names.group(cell.labels), ["", "", "", "", shade, "", ""]))
    columns = ["variant", "qps", "change", "interval", "verdict", "p95 ms", "peak RSS"]
    return Section(outcome.studies[0].name, rows, columns, words=(0, 4)).without_empty_columns()
