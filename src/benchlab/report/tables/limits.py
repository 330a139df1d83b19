"""What the limits and the fixed rates say of each variant, as tables and as sentences."""

from benchlab.catalog.metrics import BY_NAME, CAPACITY
from benchlab.core.units import counted
from benchlab.matrix.axes import CLIENT_AXES, multiple
from benchlab.plan.capacity import steering_limits
from benchlab.plan.cell_phrases import listed
from benchlab.report.formats.sections import Row, Section
from benchlab.report.wording import Names, describe, some
from benchlab.results.figures.capacity import TIMES_THE_LOG
from benchlab.stats.cells import Labels
from benchlab.stats.compare import Comparisons
from benchlab.stats.ranking.limits import Breach, Limits, Standing, Sweep

_MOST_NAMED = 4


def spell_limits(limits: Limits) -> str:
    return listed(
        [
            f"{metric.title} at {'least' if metric.more_is_better else 'most'} {metric.spell(limit)}"
            for metric, limit in ((BY_NAME[name], limit) for name, limit in limits.items())
        ]
    )


def _variant(labels: Labels, names: Names) -> str:
    """Also where the baseline is a rate or a thread count, which names no server."""
    if names.compared and {*names.compared} <= {*CLIENT_AXES}:
        return names.setting(labels) or "the server"
    return names.variant(labels)


def _at(breach: Breach) -> str:
    rate = describe(breach.cell.axes, ["rate"])
    return f"at {rate}, {breach.text}" if rate else breach.text


def _rate(sweep: Sweep) -> str:
    if not any(cell.rate for cell in sweep.cells):
        return ""
    return _highest(sweep, "")


def _highest(sweep: Sweep, unit: str) -> str:
    if not (rate := sweep.highest_rate):
        return "none"
    label = next(cell.axes.get("rate", "") for cell in reversed(sweep.passing) if cell.rate == rate)
    return f"{label} (about {rate:,}{unit})" if multiple(label) else f"{rate:,}{unit}"


def _is_ruled_out(standing: Standing) -> bool | None:
    """None while that depends on a cell that is yet to be measured."""
    if not standing.fault:
        return False
    return True if standing.fault.cell.measurements else None


def _word(standing: Standing) -> str:
    return {False: "passes", True: "ruled out", None: "not measured"}[_is_ruled_out(standing)]


def table(outcome: Comparisons, names: Names) -> Section:
    rows = []
    sweeps = [(standing, sweep) for standing in outcome.standings for sweep in standing.sweeps]
    for standing, sweep in sorted(sweeps, key=lambda each: names.order(each[1].labels)):
        # Whatever failed below the highest rate, and the first thing that failed above it.
        below = [b for b in sweep.breaches if 0 < b.cell.rate < (sweep.highest_rate or 0)]
        why = "; ".join(map(_at, sweep.breaches[: len(below) + 1]))
        cells = [names.side(sweep.labels), _word(standing), _rate(sweep), why]
        rows.append(Row(cells, names.group(sweep.labels), ["", "bad" if standing.fault else "good", "", ""]))
    limits = outcome.objective.limits
    note = "A cell passes only if it does so in every round."
    if any(_rate(sweep) for _, sweep in sweeps):
        note += " The highest rate is the most events a second that it held" + (
            " within the limits." if limits else "."
        )
    if limits:
        note = f"The limits are {spell_limits(limits)}. {note}"
    columns = ["variant", "result", "highest rate", "what did not pass"]
    title = "Limits" if limits else "Rates held"
    return Section(title, rows, columns, note, (0, 1, 3)).without_empty_columns()


def sentences(outcome: Comparisons, names: Names) -> list[str]:
    measured = [each for each in outcome.standings if any(cell.measurements for cell in each.cells)]
    faults = [each.fault for each in measured if each.fault and each.fault.cell.measurements]
    found = [
        f"{_variant(fault.cell.labels, names)} is ruled out by {describe(fault.cell.labels, CLIENT_AXES)}: "
        f"{fault.text}."
        for fault in faults[:2]
    ]
    if faults[2:]:
        found.append(f"Also ruled out: {some([_variant(fault.cell.labels, names) for fault in faults[2:]])}.")
    limits = outcome.objective.limits
    if limits and measured and not any(s.breaches for each in outcome.standings for s in each.sweeps):
        found.append(f"Every variant kept {spell_limits(limits)}.")
    sweeps = [s for each in measured for s in each.sweeps if sum(bool(cell.rate) for cell in s.cells) > 1]
    within = " within the limits" if limits else ""
    if len(sweeps) > _MOST_NAMED:
        found.append(
            f"The tables give the highest rate held{within} in each of {counted(len(sweeps), 'case')}."
        )
    elif sweeps:
        varying = [axis for axis in ("workload", "threads") if len(names.values.get(axis, ())) > 1]
        held = [
            _highest(sweep, " events/s")
            + " for "
            + ", ".join(filter(None, (_variant(sweep.labels, names), describe(sweep.labels, varying))))
            for sweep in sweeps
        ]
        found.append(f"The highest rate held{within} is {listed(held, _MOST_NAMED, '; ', '; and ')}.")
    return found + _capacities(outcome, names)


def _capacities(outcome: Comparisons, names: Names) -> list[str]:
    varying = [axis for axis in ("workload", "threads") if len(names.values.get(axis, ())) > 1]
    held = [
        f"{cell.typical(CAPACITY):,.0f} events/s"
        + (f" ({times:.3g} times the log's load)" if (times := cell.typical(TIMES_THE_LOG)) else "")
        + " for "
        + ", ".join(
            filter(None, (_variant(cell.labels, names) or "the server", describe(cell.labels, varying)))
        )
        for cell in outcome.cells
        if cell.ok and len(cell.values(CAPACITY)) == len(cell.ok) and not outcome.judge.by_itself(cell)
    ]
    matrix = outcome.studies[-1].matrix
    within = f" with {spell_limits(limits)}" if matrix and (limits := steering_limits(matrix)) else ""
    return [f"The capacity{within} is {listed(held, _MOST_NAMED, '; ', '; and ')}."] if held else []


def data(outcome: Comparisons) -> list[dict[str, object]]:
    return [
        {
            "variant": dict(standing.variant),
            "ruled_out": _is_ruled_out(standing),
            "reason": _at(standing.fault) if standing.fault else "",
            "highest_rates": [
                {
                    "workload": sweep.labels["workload"],
                    "threads": sweep.labels["threads"],
                    "rate": sweep.highest_rate,
                }
                for sweep in standing.sweeps
                if _rate(sweep)
            ],
            "breaches": [
                {"cell": dict(breach.cell.axes), "reason": breach.text}
                for sweep in standing.sweeps
                for breach in sweep.breaches
            ],
        }
        for standing in outcome.standings
    ]
