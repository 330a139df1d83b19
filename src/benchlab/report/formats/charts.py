"""The figures behind the charts, which templates/report-charts.js draws."""

from collections import Counter, defaultdict
from collections.abc import Callable
from math import ceil
from statistics import fmean
from typing import Generic, NotRequired, TypedDict, TypeVar

from benchlab.catalog.metrics import CAPACITY
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.report.tables.measurement_tables import by_variant, in_order
from benchlab.report.wording import Names, describe, some
from benchlab.results.figures import fixed_rate
from benchlab.results.model import Measurement, Series
from benchlab.stats.cells import Cell
from benchlab.stats.compare import Comparisons

# Okabe and Ito's palette for colour-blind readers, then Paul Tol's muted one.
ALLOCATOR_COLOURS = {"glibc": "#555555", "jemalloc": "#0072B2", "tcmalloc": "#D55E00", "mimalloc": "#009E73"}
_MORE_COLOURS = ("#CC79A7", "#E69F00", "#56B4E9", "#332288", "#999933", "#882255", "#44AA99")
LATENCIES = ("latency_p95_ms", "latency_p99_ms", "latency_p50_ms", "latency_avg_ms", "latency_p999_ms")
BY_THREADS = ("qps", "tps", *LATENCIES)
PER_QUERY = ("cpu_us_per_query", "context_switches_per_query")
MOST_POINTS = 1_500_000  # over time, in the whole page
MOST_MUTEXES = 5
_MOST_ABSENT = 8

# A line is known by its place in `Lines.styles`.
Curve = tuple[int, list[list[str | float]]]  # the line, and its points
Bar = tuple[int, float]
Trace = tuple[int, list[float], list[float], str]  # the line, times, values, and a remark for its name
Drawn = TypeVar("Drawn", Curve, Bar, Trace)


class Style(TypedDict):
    name: str
    colour: str
    shape: int


class Panel(TypedDict, Generic[Drawn]):
    title: str
    metrics: dict[str, list[Drawn]]
    absent: NotRequired[dict[str, str]]  # by metric, why some lines are not drawn


class MutexPanel(TypedDict):
    title: str
    waits: list[tuple[str, list[float], list[float]]]


class Lines:
    """Gives each line one look throughout: the allocator picks the colour wherever it varies."""

    def __init__(self, outcome: Comparisons, names: Names) -> None:
        self._by_allocator = len({cell.labels.get("allocator") for cell in outcome.cells}) > 1
        self.axes = [axis for axis in names.compared if axis not in ("threads", "rate")] or ["build"]
        if self._by_allocator and "allocator" not in self.axes and "allocator" in names.held:
            self.axes.append("allocator")
        self.panel_axes = [axis for axis in (*names.held, "workload", "rate") if axis not in self.axes]
        self.styles: list[Style] = []
        self._places: dict[str, int] = {}
        self._colours = dict(ALLOCATOR_COLOURS) if self._by_allocator else {}
        self._uses: Counter[str] = Counter()

    def of(self, cell: Cell) -> int:
        name = describe(cell.labels, self.axes) or "server"
        if name not in self._places:
            owner = cell.labels.get("allocator", "") if self._by_allocator else name
            if owner not in self._colours:
                self._colours[owner] = self._next_colour()
            colour = self._colours[owner]
            self._places[name] = len(self.styles)
            self.styles.append({"name": name, "colour": colour, "shape": self._uses[colour]})
            self._uses[colour] += 1
        return self._places[name]

    def _next_colour(self) -> str:
        palette = (*ALLOCATOR_COLOURS.values(), *_MORE_COLOURS)
        return palette[len(self._colours) % len(palette)]


def _short(value: float) -> float:
    return round(value) if 10_000 <= value < 10**7 else float(f"{value:.5g}")


def _why_absent(cell: Cell, by_the_second: bool) -> str:
    if not cell.ok:
        return (cell.failures or cell.measurements)[-1].status if cell.measurements else cell.why_empty
    if cell.sliced_jobs and by_the_second:
        return "its slices were too long for a figure each second"
    return "not recorded"


def _explained(
    panels: list[Panel[Drawn]],
    cells: list[Cell],
    axes: list[str],
    lines: Lines,
    by_the_second: tuple[str, ...] = (),
) -> list[Panel[Drawn]]:
    """Says in each panel why a line that belongs there is not drawn. `axes` are those of its title."""
    own: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        own[describe(cell.labels, axes)].append(cell)
    metrics = dict.fromkeys([*(metric for panel in panels for metric in panel["metrics"]), *by_the_second])
    for panel in panels:
        for metric in metrics:
            drawn = {each[0] for each in panel["metrics"].get(metric, ()) if _has_figure(each)}
            reasons: dict[str, dict[str, None]] = defaultdict(dict)
            for cell in own[panel["title"]]:
                if (place := lines.of(cell)) not in drawn:
                    reasons[_why_absent(cell, metric in by_the_second)][lines.styles[place]["name"]] = None
            if reasons:
                notes = (f"Not drawn: {some(who, _MOST_ABSENT)} ({why})." for why, who in reasons.items())
                panel.setdefault("absent", {})[metric] = " ".join(notes)
    return panels


def _has_figure(line: Curve | Bar | Trace) -> bool:
    """A curve can be all gaps."""
    points = line[1]
    return not isinstance(points, list) or any(not isinstance(p, list) or len(p) > 1 for p in points)


def by_threads(outcome: Comparisons, names: Names, lines: Lines) -> list[Panel[Curve]]:
    """Points are [threads, mean, lowest, highest]. A cell with no figure is a gap, not a zero."""
    panels: dict[str, dict[str, dict[int, list[list[str | float]]]]] = defaultdict(lambda: defaultdict(dict))
    for cell in sorted(outcome.cells, key=lambda cell: names.rank("threads", cell.axes["threads"])):
        panel, line = panels[describe(cell.labels, lines.panel_axes)], lines.of(cell)
        for metric in (*BY_THREADS, *PER_QUERY):
            mean, values = cell.shown(metric), cell.values(metric)
            figures = [] if mean is None else [_short(value) for value in (mean, min(values), max(values))]
            panel[metric].setdefault(line, []).append([cell.axes["threads"], *figures])
    titles = dict.fromkeys(describe(cell.labels, lines.panel_axes) for cell in in_order(outcome.cells, names))
    found: list[Panel[Curve]] = [{"title": title, "metrics": _measured(panels[title])} for title in titles]
    return _explained(found, outcome.cells, lines.panel_axes, lines)


def latencies(outcome: Comparisons) -> list[str]:
    """Those that the objective names come first."""
    named = (outcome.objective.metric, *outcome.objective.limits)
    return sorted(LATENCIES, key=lambda name: named.index(name) if name in named else len(named))


def by_rate(outcome: Comparisons, names: Names, lines: Lines) -> list[Panel[Curve]]:
    """Points are [rate, mean, lowest, highest, held]. Full speed has no queue, so it is not on the curve."""
    cells = [cell for cell in in_order(outcome.cells, names) if cell.rate or cell.finds_capacity]
    if len({cell.rate for cell in cells}) < 2 and not any(cell.finds_capacity for cell in cells):
        return []
    axes = [*(axis for axis in lines.panel_axes if axis != "rate"), "threads"]
    panels: dict[str, dict[str, dict[int, list[list[str | float]]]]] = defaultdict(lambda: defaultdict(dict))
    for cell in cells:
        for metric in LATENCIES:
            points = panels[describe(cell.labels, axes)][metric].setdefault(lines.of(cell), [])
            points += _of_trials(cell, metric) if cell.finds_capacity else [_at_its_rate(cell, metric)]
    drawn = ((title, _measured(metrics)) for title, metrics in panels.items())
    found: list[Panel[Curve]] = [{"title": title, "metrics": metrics} for title, metrics in drawn if metrics]
    return _explained(found, cells, axes, lines)


def _at_its_rate(cell: Cell, metric: str) -> list[str | float]:
    held = not any(map(fixed_rate.missed, cell.measurements))
    mean, values = cell.shown(metric), cell.values(metric)
    return [cell.rate, *([] if mean is None else [*map(_short, (mean, min(values), max(values))), held])]


def _of_trials(cell: Cell, metric: str) -> list[list[str | float]]:
    """Of the start with the median capacity. At a rate that was run twice, the longer run counts."""
    runs = sorted(cell.ok, key=lambda m: m.metrics.get(CAPACITY, 0))
    trials = {each["rate"]: each for each in (runs[(len(runs) - 1) // 2].details.trials() if runs else ())}
    return [
        [rate, *[_short(each["latencies"][metric])] * 3, each["kept_up"]]
        for rate, each in sorted(trials.items())
        if rate and metric in each["latencies"]
    ]


def _measured(metrics: dict[str, dict[int, list[list[str | float]]]]) -> dict[str, list[Curve]]:
    return {
        metric: sorted(lines.items())
        for metric, lines in metrics.items()
        if any(len(point) > 1 for points in lines.values() for point in points)
    }


def memory(outcome: Comparisons, names: Names, lines: Lines) -> list[Panel[Bar]]:
    panels: dict[str, dict[str, list[Bar]]] = defaultdict(dict)
    axes = [axis for axis in lines.panel_axes if axis not in CLIENT_AXES]
    for cells in by_variant(in_order(outcome.cells, names), names).values():
        title = describe(cells[0].labels, axes)
        for metric in ("rss_peak_bytes", "vsz_peak_bytes", "rss_per_pool"):
            if values := [value for cell in cells for value in cell.values(metric)]:
                panels[title].setdefault(metric, []).append((lines.of(cells[0]), _short(max(values))))
    found: list[Panel[Bar]] = [{"title": title, "metrics": metrics} for title, metrics in panels.items()]
    return _explained(found, outcome.cells, axes, lines)


def _thinned(
    series: Series, most: int, combine: Callable[[list[float]], float]
) -> tuple[list[float], list[float]]:
    size = ceil(len(series) / most)
    runs = [series[start : start + size] for start in range(0, len(series), size)]
    return [_short(run[-1][0]) for run in runs], [_short(combine([v for _, v in run])) for run in runs]


def _median_run(cell: Cell) -> list[tuple[Measurement, dict[str, Series]]]:
    """With its series. A round with long slices has no throughput by the second, so the nearest stands in."""
    runs = sorted(cell.ok, key=lambda m: m.metrics.get("qps", 0))
    nearest = [runs[i] for i in sorted(range(len(runs)), key=lambda i: abs(i - len(runs) // 2))]
    for m in nearest:
        if (series := m.details.series()).get("qps"):
            return [(m, series)]
    return [(m, m.details.series()) for m in nearest[:1]]


def over_time(
    outcome: Comparisons, names: Names, lines: Lines
) -> tuple[list[Panel[Trace]], list[MutexPanel]]:
    """Panels of throughput and memory, and of mutex waits, from each cell's median run."""
    cells = [cell for cell in in_order(outcome.cells, names) if cell.measurements and not cell.skipped]
    most = max(12, min(600, MOST_POINTS // (10 * len(cells) or 1)))
    panels: dict[str, dict[str, list[Trace]]] = defaultdict(dict)
    mutexes: list[MutexPanel] = []
    axes = [*lines.panel_axes, "threads"]
    for cell in cells:
        # The last seconds before an OOM kill or a stall are worth seeing, under their status.
        ended = [m for m in cell.failures if m.status in ("oom", "crashed", "timeout")][-1:]
        title = describe(cell.labels, axes)
        for m, every in (*_median_run(cell), *((m, m.details.series()) for m in ended)):
            remark = "" if m.status == "ok" else f" ({m.status})"
            for name, series in every.items():
                if series:
                    points = _thinned(series, most, max if name.endswith("_bytes") else fmean)
                    panels[title].setdefault(name, []).append((lines.of(cell), *points, remark))
            waits = [item for item in m.details.mutex_waits().items() if item[1]][:MOST_MUTEXES]
            if waits:
                traces = [(name, *_thinned(series, most, fmean)) for name, series in waits]
                mutexes.append({"title": names.cell(cell.labels) + remark, "waits": traces})
    found: list[Panel[Trace]] = [{"title": title, "metrics": metrics} for title, metrics in panels.items()]
    return _explained(found, outcome.cells, axes, lines, ("qps", "tps")), mutexes
