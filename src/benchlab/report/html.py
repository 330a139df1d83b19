"""The report as one HTML file that needs no network."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from benchlab.core.paths import LAB
from benchlab.report import charts, evidence
from benchlab.report.answer import answer
from benchlab.report.contents import report_chapters, scope
from benchlab.report.failures import failure_sections
from benchlab.report.measurement_tables import in_order, unequal_rounds
from benchlab.report.wording import Names
from benchlab.results.model import Study
from benchlab.stats.compare import Outcome, compare_within

# A table shows this many rows at first. The page holds the rest as data.
FIRST_ROWS = 50


def write_report(study: Study, path: Path) -> None:
    """Several hosts may end at once, so the file is replaced whole."""
    page = render(compare_within(study))
    with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, prefix=".report-", delete=False) as file:
        file.write(page)
    Path(file.name).chmod(0o644)
    Path(file.name).replace(path)


def render(outcome: Outcome) -> str:
    import jinja2
    from plotly.offline import get_plotlyjs

    names = Names(outcome)
    lines = charts.Lines(outcome, names)
    for cell in in_order(outcome.cells, names):
        lines.of(cell)
    over_time, mutexes = charts.over_time(outcome, names, lines)
    by_threads = charts.by_threads(outcome, names, lines)
    data = {
        "lines": lines.styles,
        "threads": by_threads,
        "rates": charts.by_rate(outcome, names, lines),
        "rateMetrics": charts.latencies(outcome),
        "limits": outcome.objective.limits,
        "memory": charts.memory(outcome, names, lines),
        "time": over_time,
        "mutexes": mutexes,
        "profiles": evidence.profiles(outcome, names),
        **evidence.variants(outcome, names),
    }
    templates = LAB / "templates"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html.j2").render(
        study=outcome.studies[0],
        answer=answer(outcome),
        top=[section for section in failure_sections(outcome) if section.rows],
        scope=scope(outcome, names),
        chapters=report_chapters(outcome, names),
        charted={metric for panel in by_threads for metric in panel["metrics"]},
        unequal_rounds=unequal_rounds(outcome),
        data=data,
        first_rows=FIRST_ROWS,
        style=(templates / "report.css").read_text(encoding="utf-8"),
        scripts=[
            get_plotlyjs(),
            *((templates / name).read_text(encoding="utf-8") for name in ("report-charts.js", "report.js")),
        ],
    )
