"""Short names for cells, and figures as people read them."""

import math
from collections.abc import Collection, Iterable

from benchlab.catalog.metrics import CAPACITY, Metric
from benchlab.core.units import counted, rough_size
from benchlab.matrix.axes import AUTO, CLIENT_AXES, MAX_RATE, OPTION_PREFIX, multiple
from benchlab.plan.cell_phrases import values_by_axis
from benchlab.report.answer.readings import SOMEWHAT, Reading, reading
from benchlab.report.formats.sections import Tone
from benchlab.stats.cells import Labels
from benchlab.stats.compare import Comparisons
from benchlab.stats.verdicts import Comparison, Verdict

TOO_FEW_ROUNDS = "too few rounds for an interval"
# Their values are names, which need no `axis=` before them.
_NAMED = ("config", "build", "allocator", "engine", "workload")
_PLURALS = {
    "buffer_pool": "buffer pool sizes",
    "cpus": "CPU sets",
    "rows": "table sizes",
    **{axis: f"{axis}s" for axis in (*_NAMED, "host")},
}
_TONES: dict[Verdict, Tone] = {
    Verdict.FASTER: "good",
    Verdict.SLOWER: "bad",
    Verdict.BROKEN: "bad",
    Verdict.VOID: "bad",
    Verdict.SAME: "same",
}


class Names:
    """Names a cell by the axes that vary. The compared axes name its side, and the others its setting."""

    def __init__(self, outcome: Comparisons) -> None:
        self.values = values_by_axis(cell.axes for cell in (*outcome.cells, *(p.new for p in outcome.pairs)))
        varying = [axis for axis, values in self.values.items() if len(values) > 1]
        self.compared = list(outcome.compared)
        if "config" in varying and any(
            axis in cell.implied for axis in self.compared for cell in outcome.cells
        ):
            self.compared = ["config", *(axis for axis in self.compared if axis in self.values)]
        self.held = [axis for axis in varying if axis not in (*self.compared, *CLIENT_AXES)]
        self.client = [axis for axis in CLIENT_AXES if axis not in self.compared]
        self._old, self._new = ("old ", "new ") if outcome.two_studies else ("", "")
        self._order = {
            axis: {value: i for i, value in enumerate(values)} for axis, values in self.values.items()
        }

    def side(self, labels: Labels) -> str:
        return (self._new + describe(labels, self.compared or ["build"])).strip() or "server"

    def baseline(self, labels: Labels) -> str:
        return (self._old + describe(labels, self.compared)).strip() or "the baseline"

    def setting(self, labels: Labels) -> str:
        return describe(labels, self.held)

    @property
    def settings_noun(self) -> str:
        """What the settings are, in the plural: "builds", or "values of sync_binlog"."""
        axes = [axis.removeprefix(OPTION_PREFIX) for axis in self.held]
        if len(axes) > 1:
            return f"combinations of {some(axes)}"
        return _PLURALS.get(self.held[0], f"values of {axes[0]}")

    def some_settings(self, count: int, total: int) -> str:
        """As in "2 of the 3 builds", or "both builds"."""
        if count < total:
            return f"{count:,} of the {total:,} {self.settings_noun}"
        return f"{'both' if total == 2 else f'all {total:,}'} {self.settings_noun}"

    def group(self, labels: Labels) -> str:
        return describe(labels, [*self.held, *self.client])

    def variant(self, labels: Labels) -> str:
        return ", ".join(filter(None, (self.side(labels), self.setting(labels))))

    def cell(self, labels: Labels) -> str:
        return ", ".join(filter(None, (self.side(labels), self.group(labels))))

    def order(self, labels: Labels) -> list[int]:
        """Sorts by group, then by side."""
        return [self.rank(axis, labels.get(axis, "")) for axis in (*self.held, *self.client, *self.compared)]

    def rank(self, axis: str, value: str) -> int:
        if axis == "rate" and value == "0":
            return MAX_RATE + 1
        if axis == "rate" and multiple(value):
            return round(1000 * multiple(value))
        if axis in ("threads", "rate", "rows") and value.isdecimal():
            return int(value)
        return self._order.get(axis, {}).get(value, -1)


def baseline_sentence(outcome: Comparisons, names: Names) -> str:
    """Empty for two studies, whose title says which is the baseline."""
    if outcome.two_studies or not outcome.pairs:
        return ""
    olds: list[Labels] = [pair.old.labels for pair in outcome.pairs if pair.old]
    return f"The baseline is {some(dict.fromkeys(map(names.baseline, olds or [outcome.baseline])))}."


def describe(labels: Labels, axes: Iterable[str]) -> str:
    return ", ".join(_describe(axis, labels[axis]) for axis in axes if axis in labels)


def _describe(axis: str, value: str) -> str:
    if axis == "threads":
        return f"{value} thread{'' if value == '1' else 's'}"
    if axis == "rate" and multiple(value):
        return f"{value} the log's pace"
    if axis == "rate" and value == AUTO:
        return "at capacity"
    if axis == "rate":
        return "full speed" if value == "0" else f"{int(value):,} events/s"
    if axis == "rows":
        return counted(int(value), "row")
    if axis == "workload" and value == "unknown":
        return "unknown workload"
    return value if axis in _NAMED else f"{axis.removeprefix(OPTION_PREFIX)}={value}"


def figure(metric: str, value: float | None) -> str:
    """At least three significant digits, never an exponent, and nothing for what is unknown."""
    if value is None:
        return ""
    if metric.endswith("_bytes"):
        return rough_size(value)
    if metric == "buffer_pool_miss_rate":
        return f"{figure('', value * 100)}%"
    if metric.endswith("_share"):
        return f"{value:.1%}"
    return f"{value:,.{min(6, max(0, 2 - math.floor(math.log10(abs(value))))) if value else 0}f}"


def change(ratio: float | None) -> str:
    if ratio is None:
        return ""
    if ratio >= 10.995:
        return f"×{ratio:.0f}" if ratio < 1000 else ">×999"
    return f"{ratio - 1:+.1%}" if 0.0005 < ratio < 1.9995 else f"{ratio - 1:+.0%}"


def interval(row: Comparison) -> str:
    """Empty where there is none worth reading."""
    is_shown = row.bounds and reading(row) is not Reading.TOO_FEW_ROUNDS
    return " to ".join(map(change, row.bounds or ())) if is_shown else ""


def too_few_note(rows: Iterable[Comparison]) -> str:
    """For a table in which some changes have no interval."""
    few = [reading(row) is Reading.TOO_FEW_ROUNDS for row in rows if row.estimate]
    return f"{capital(TOO_FEW_ROUNDS)}{'' if all(few) else ' where none is given'}." if any(few) else ""


def is_speed(metric: Metric) -> bool:
    return (metric.is_throughput and metric.name != CAPACITY) or metric.is_latency


def capital(text: str) -> str:
    return text if text[1:2].isdigit() else text[:1].upper() + text[1:]


def direction(row: Comparison) -> str:
    """Memory and CPU time are not faster or slower."""
    is_higher = (row.ratio or 1) > 1
    if not is_speed(row.metric):
        return "higher" if is_higher else "lower"
    return "faster" if is_higher == row.metric.more_is_better else "slower"


def verdict(row: Comparison) -> str:
    if reading(row) in SOMEWHAT:
        return f"{direction(row)}, size unclear"
    return direction(row) if row.verdict in (Verdict.FASTER, Verdict.SLOWER) else row.verdict.value


def tone(row: Comparison) -> Tone:
    return _TONES.get(row.verdict, "unsure")


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def some(names: Collection[str], most: int = 3) -> str:
    shown = list(names)[:most]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    comma = "; " if any("," in name for name in shown) else ", "
    return " and ".join(filter(None, (comma.join(shown[:-1]), shown[-1])))
