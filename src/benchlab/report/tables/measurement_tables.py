"""The tables of what was measured, and of what went wrong."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from benchlab.catalog.metrics import BY_NAME, RSS_GROWTH
from benchlab.core.units import rough_size
from benchlab.report.formats.sections import Row, Section
from benchlab.report.wording import Names, figure
from benchlab.stats.cells import Cell
from benchlab.stats.compare import Comparisons
from benchlab.stats.statements import has_statements

THROUGHPUT = {
    "capacity_tps": "capacity",
    "capacity_times_log": "× the log",
    "tps": "tps",
    "qps": "qps",
    "new_orders_per_minute": "new orders/min",
    "latency_avg_ms": "avg ms",
    "latency_p50_ms": "p50 ms",
    "latency_p95_ms": "p95 ms",
    "latency_p99_ms": "p99 ms",
    "ignored_errors": "errors",
    "duration_s": "seconds",
    "buffer_pool_miss_rate": "pool misses",
    "round_trip_ms": "round trip ms",
}
TAIL = {
    "latency_p999_ms": "p99.9 ms",
    "latency_max_ms": "max ms",
    "worst_second_tps": "worst second's tps",
    "stall_seconds": "seconds stalled",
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
    "vsz_peak_bytes": "highest VSZ",
    "rss_peak_bytes": "highest RSS",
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
    value = cell.shown(metric)
    if metric == "ignored_errors" and value and abs(value - round(value)) < 1e-6:
        return f"{value:,.0f}"
    return figure(metric, value)


def unequal_rounds(outcome: Comparisons) -> str:
    """A note for figures over all rounds, where dividing them would not give the ratios."""
    agree = all(
        math.isclose(value, side.typical(row.metric.name) or 0)
        for row in outcome.judged_cells
        if row.figures and row.pairs[0].old
        for value, side in zip(row.figures, (row.pairs[0].old, row.pairs[0].new), strict=True)
    )
    note = (
        " The variants ran different numbers of rounds. These figures use every round, "
        "but a ratio uses only the rounds that both of its sides ran."
    )
    if outcome.studies[-1].is_sliced:
        note = " These figures use every start, but a ratio uses only the starts that were up together."
    return "" if agree else note


def throughput(outcome: Comparisons, names: Names) -> Section:
    note = (
        "The figures are geometric means over the rounds. Errors are those that sysbench ignored and retried."
    )
    if any(cell.values("buffer_pool_miss_rate") for cell in outcome.cells):
        note += " Pool misses are the share of page requests that the buffer pool had to read from storage."
    if any(cell.values("new_orders_per_minute") for cell in outcome.cells):
        note += (
            " New orders are those that tpcc committed, with no think time; they are no audited TPC-C result."
        )
    return _table("Throughput and latency", note + unequal_rounds(outcome), THROUGHPUT, outcome.cells, names)


def tail(outcome: Comparisons, names: Names) -> Section:
    note = "A second is stalled if it had under a tenth of the usual throughput."
    return _table("The worst moments", note, TAIL, outcome.cells, names)


def costs(outcome: Comparisons, names: Names) -> Section:
    note = "The host columns count the whole host, sysbench included. The others count mysqld alone."
    note = "" if outcome.studies[-1].is_sliced else note
    return _table("CPU and context switches per query", note, COSTS, outcome.cells, names)


def disk(outcome: Comparisons, names: Names) -> Section:
    return _table("Disk per query", "", DISK, outcome.cells, names)


def retries(outcome: Comparisons, names: Names) -> Section:
    """The cells whose throughput means little without their errors or their real duration."""
    matrix = outcome.studies[-1].matrix
    planned = matrix.seconds if matrix else 0
    cells = [
        cell
        for cell in outcome.cells
        # The user's SQL has tables of its own, and a replay is as long as its part of the log.
        if (any(cell.values("ignored_errors")) and not has_statements(cell))
        or (
            planned
            and not any(m.replayed for m in cell.ok)
            and any(abs(seconds - planned) > max(1, planned / 10) for seconds in cell.values("duration_s"))
        )
    ]
    metrics = {"qps": "qps", "tps": "tps", "ignored_errors": "ignored errors", "duration_s": "seconds"}
    return _table("Ignored errors and real duration", "", metrics, cells, names)


def size_unit(cells: list[Cell], metric: str) -> tuple[int, str]:
    """One for a whole column or chart: GiB, unless that would make some figure less than 1."""
    least = min((value for cell in cells for value in cell.values(metric)), default=0)
    return (2**30, "GiB") if least >= 2**30 else (2**20, "MiB")


def memory(outcome: Comparisons, names: Names) -> Section:
    units = {metric: size_unit(outcome.cells, metric) for metric in MEMORY if metric.endswith("_bytes")}

    def spell(metric: str, value: float | None) -> str:
        if value is None or metric not in units:
            return figure(metric, value)
        size, unit = units[metric]
        return f"{figure('', value / size)} {unit}"

    rows = []
    for (setting, side), cells in by_variant(in_order(outcome.cells, names), names).items():
        peaks = [max((v for cell in cells for v in cell.values(metric)), default=None) for metric in MEMORY]
        if any(peaks):
            rows.append(Row([side, *map(spell, MEMORY, peaks), *_growth(cells)], setting))
    note = (
        "Each figure is the highest in any successful measurement of the variant. "
        "Elsewhere, peak RSS is the geometric mean of the measurements' peaks."
    )
    if any(
        "mariadb" in version.lower() for cell in outcome.cells for version in cell.notes("server_version")
    ):
        note += " MariaDB's VSZ says nothing about its allocator; go by RSS."
    columns = ["variant", *MEMORY.values(), "RSS growth", "levelled off"]
    return Section("Memory by variant", rows, columns, note).without_empty_columns()


def _growth(cells: list[Cell]) -> list[str]:
    if not (slopes := [value for cell in cells for value in cell.values(RSS_GROWTH)]):
        return ["", ""]
    return [
        BY_NAME[RSS_GROWTH].spell(max(slopes)),
        "no" if any(c.memory_still_grew for c in cells) else "yes",
    ]


def numa(outcome: Comparisons, names: Names) -> list[Section]:
    nodes = numa_nodes(outcome)
    rows = []
    for (setting, side), cells in by_variant(in_order(outcome.cells, names), names).items():
        if known := [m.memory_by_node for cell in cells for m in cell.ok if m.memory_by_node]:
            sizes = [fmean(by_node.get(node, 0) for by_node in known) for node in nodes]
            fullest = fmean(max(by_node.values()) / (sum(by_node.values()) or 1) for by_node in known)
            rows.append(Row([side, *map(rough_size, sizes), f"{fullest:.0%}"], setting))
    columns = ["variant", *(f"node {node}" for node in nodes), "on the fullest node"]
    note = "Each figure is mysqld's mean memory over the variant's successful measurements."
    return [Section("Memory by NUMA node", rows, columns, note)] if nodes else []


def numa_nodes(outcome: Comparisons) -> list[int]:
    """Empty unless there are several."""
    nodes = {node for cell in outcome.cells for m in cell.measurements for node in m.memory_by_node}
    nodes |= {
        cpu["node"] for facts in outcome.studies[-1].facts.values() for cpu in facts.get("topology", ())
    }
    return sorted(nodes) if len(nodes) > 1 else []
