"""The page of `trend`, whose charts templates/trend.js draws."""

from benchlab.catalog.metrics import SHARES, Metric
from benchlab.core.units import counted
from benchlab.report.formats import page as html_page
from benchlab.report.formats.sections import listing
from benchlab.report.searches.trend import findings, followed, point_figure, series_names
from benchlab.report.tables.measurement_tables import size_unit
from benchlab.report.wording import capital, change
from benchlab.stats.trend.trend import Series, Trend


def _axis(series: Series) -> tuple[float, str]:
    """The size of its unit, and its title."""
    metric: Metric = series.metric
    if metric.name.endswith("_bytes"):
        size, unit = size_unit([point.cell for point in series.points], metric.name)
        return size, f"{metric.title} ({unit})"
    if metric.name in SHARES:
        return 0.01, f"{metric.title} (%)"
    units = {"qps": "qps", "_ms": "ms", "_us_per_query": "µs", "duration_s": "s"}
    return 1, metric.title + "".join(f" ({unit})" for end, unit in units.items() if metric.name.endswith(end))


def _chart(trend: Trend, name: str, series: Series) -> dict[str, object]:
    size, axis = (0.01, "against the baseline") if trend.baseline else _axis(series)
    zero = 1 if trend.baseline else 0
    return {
        "title": name,
        "subject": capital(followed(trend, series)),
        "axis": axis,
        "isRatio": bool(trend.baseline),
        # The moment, the value, and what hovering shows.
        "points": [
            (
                p.when.moment,
                p.value and (p.value - zero) / size,
                f"{point_figure(trend, series, p)} in {p.when.study.folder}",
            )
            for p in series.points
        ],
        "changes": [(each.point.when.moment, change(each.ratio), each.is_worse) for each in series.changes],
    }


def page(trend: Trend) -> str:
    found, count = findings(trend), len(trend.warnings)
    data = {
        "name": "Trend",
        "scope": found.title,
        "provenance": "",
        "caveat": f"The page has {counted(count, 'warning')}." if count else "",
        "series": [_chart(trend, *each) for each in zip(series_names(trend), trend.series, strict=True)],
    }
    return html_page.render(
        "trend",
        data,
        answer=" ".join(found.answer),
        top=html_page.heads_and_tails([listing("Warnings", found.warnings)] if count else []),
        tables=[section for section in found.sections[1:] if section.rows],
    )
