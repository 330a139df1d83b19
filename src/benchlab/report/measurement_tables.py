"""The tables of what was measured, and of what went wrong."""

import math
from collections import defaultdict
from collections.abc import Iterable

from benchlab.report.sections import Row, Section, listing
from benchlab.report.wording import Names, figure
from benchlab.results.model import Measurement
from benchlab.stats.cells import Cell
from benchlab.stats.compare import Outcome
from benchlab.stats.verdicts import QPS

THROUGHPUT = {
    "tps": "tps",
    "qps": "qps",
    "latency_avg_ms": "avg ms",
    "latency_p50_ms": "p50 ms",
    "latency_p95_ms": "p95 ms",
    "latency_p99_ms": "p99 ms",
    "ignored_errors": "errors",
    "duration_s": "seconds",
}
COSTS = {
    "cpu_us_per_query": "CPU µs",
    "context_switches_per_query": "switches",
    "host_cpu_us_per_query": "host CPU µs",
    "host_context_switches_per_query": "host switches",
    "allocator_cpu_share": "in allocator",
}
DISK = {
    "disk_reads_per_query": "reads",
    "disk_writes_per_query": "writes",
    "disk_read_bytes_per_query": "bytes read",
    "disk_write_bytes_per_query": "bytes written",
}
MEMORY = {
    "vsz_peak_bytes": "peak VSZ",
    "rss_peak_bytes": "peak RSS",
    "buffer_pool_bytes": "pool",
    "rss_per_pool": "RSS ÷ pool",
}


def in_order(cells: Iterable[Cell], names: Names) -> list[Cell]:
    return sorted(cells, key=lambda cell: names.order(cell.labels))


def by_variant(cells: Iterable[Cell], names: Names) -> dict[tuple[str, str], list[Cell]]:
    """By setting and side."""
    variants: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        variants[names.setting(cell.labels), names.side(cell.labels)].append(cell)
    return variants


def _table(title: str, note: str, metrics: dict[str, str], cells: Iterable[Cell], names: Names) -> Section:
    rows = []
    for cell in in_order(cells, names):
        figures = [_mean(cell, metric) for metric in metrics]
        if any(figures):
            rows.append(Row([names.side(cell.labels), *figures, str(len(cell.ok))], names.group(cell.labels)))
    return Section(title, rows, ["variant", *metrics.values(), "runs"], note).without_empty_columns()


def _mean(cell: Cell, metric: str) -> str:
    value = cell.typical(metric)
    if metric == "ignored_errors" and value and abs(value - round(value)) < 1e-6:
        return f"{value:,.0f}"
    return figure(metric, value)


def unequal_rounds(outcome: Outcome) -> str:
    """A note for figures over all rounds, where dividing them would not give the ratios."""
    agree = all(
        math.isclose(value, side.typical(QPS.name) or 0)
        for row in outcome.by_cell[QPS]
        if row.figures and row.pairs[0].old
        for value, side in zip(row.figures, (row.pairs[0].old, row.pairs[0].new), strict=True)
    )
    note = " The variants have unequal rounds. These figures use them all, and ratios only the shared ones."
    return "" if agree else note


def throughput(outcome: Outcome, names: Names) -> Section:
    note = "Geometric means over the rounds. Errors are those that sysbench ignored and retried."
    return _table("Throughput and latency", note + unequal_rounds(outcome), THROUGHPUT, outcome.cells, names)


def costs(outcome: Outcome, names: Names) -> Section:
    note = "For mysqld alone, and for the whole host, which includes sysbench."
    return _table("CPU and context switches per query", note, COSTS, outcome.cells, names)


def disk(outcome: Outcome, names: Names) -> Section:
    return _table("Disk per query", "", DISK, outcome.cells, names)


def retries(outcome: Outcome, names: Names) -> Section:
    """The cells whose throughput means little without their errors or their real duration."""
    matrix = outcome.studies[-1].matrix
    planned = matrix.seconds if matrix else 0
    cells = [
        cell
        for cell in outcome.cells
        if any(cell.values("ignored_errors"))
        or (
            planned
            and any(abs(seconds - planned) > max(1, planned / 10) for seconds in cell.values("duration_s"))
        )
    ]
    metrics = {"qps": "qps", "tps": "tps", "ignored_errors": "ignored errors", "duration_s": "seconds"}
    return _table("Ignored errors and real duration", "", metrics, cells, names)


def memory(outcome: Outcome, names: Names) -> Section:
    rows = []
    for (setting, side), cells in by_variant(in_order(outcome.cells, names), names).items():
        peaks = [max((v for cell in cells for v in cell.values(metric)), default=None) for metric in MEMORY]
        if any(peaks):
            rows.append(Row([side, *map(figure, MEMORY, peaks)], setting))
    note = "The highest value in any ok measurement of the variant."
    if any(
        "mariadb" in version.lower() for cell in outcome.cells for version in cell.notes("server_version")
    ):
        note += " MariaDB's VSZ says nothing about its allocator; go by RSS."
    return Section("Memory by variant", rows, ["variant", *MEMORY.values()], note).without_empty_columns()


def _findings(outcome: Outcome, names: Names, title: str, doubts: bool) -> Section:
    """One line for each cell and cause, with the rounds in which it happened."""
    old = [pair.old for pair in outcome.pairs if pair.old] if outcome.two_studies else []
    named = {cell: f"{names.baseline(cell.labels)}, {names.group(cell.labels)}" for cell in old}
    named |= {cell: names.cell(cell.labels) for cell in in_order(outcome.cells, names)}
    items = []
    for cell, name in named.items():
        causes: dict[str, list[Measurement]] = defaultdict(list)
        by_kind: dict[str, str] = {}
        varied: set[str] = set()
        for m in cell.measurements:
            if doubts:
                for doubt in m.doubts:
                    # The figures of a doubt differ from round to round; the first stands for its kind.
                    first = by_kind.setdefault(doubt.kind, doubt.text)
                    causes[first].append(m)
                    if doubt.text != first:
                        varied.add(first)
            elif m.status != "ok":
                causes[f"{m.status}: {m.reason}"].append(m)
        for cause, found in causes.items():
            items.append(f"{name} ({_when(found)}): {cause}{' (first of these)' if cause in varied else ''}")
    return listing(title, items)


def _when(measurements: list[Measurement]) -> str:
    rounds = sorted({m.round for m in measurements if m.round is not None})
    if not rounds:
        return ", ".join(dict.fromkeys(m.notes.get("source", "imported") for m in measurements))
    return f"round{'s' if len(rounds) > 1 else ''} {', '.join(map(str, rounds))}"


def not_ok(outcome: Outcome, names: Names) -> Section:
    return _findings(outcome, names, "Not ok", doubts=False)


def doubts(outcome: Outcome, names: Names) -> Section:
    return _findings(outcome, names, "Doubts", doubts=True)


def hosts(outcome: Outcome) -> Section:
    rows = []
    for host, facts in outcome.studies[-1].facts.items():
        for name, value in facts.items():
            if name != "topology" and value not in (None, "", []):
                rows += [
                    Row([name, _fact(name, each)], host)
                    for each in (value if isinstance(value, list) else [value])
                ]
    return Section("Hosts", rows, ["fact", "value"], words=(0, 1))


def _fact(name: str, value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {part}" for key, part in value.items() if part not in (None, ""))
    return figure(name, value) if name.endswith("_bytes") and isinstance(value, int) else str(value)
