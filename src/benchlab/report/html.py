"""The report as one HTML file that needs no network."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from benchlab.core.names import digest
from benchlab.core.paths import LAB
from benchlab.report import charts, comparison_tables, evidence
from benchlab.report.answer import answer
from benchlab.report.contents import report_chapters, scope
from benchlab.report.failures import failure_sections
from benchlab.report.measurement_tables import in_order, size_unit, unequal_rounds
from benchlab.report.provenance import provenance
from benchlab.report.wording import Names, counted
from benchlab.results.model import Study
from benchlab.stats.compare import Outcome, compare_within
from benchlab.stats.warnings import Rank

if TYPE_CHECKING:
    import jinja2

# A table shows this many rows at first. The page holds the rest as data.
FIRST_ROWS = 50
_SCRIPTS = ("report-charts.js", "report-pages.js", "report.js")


def write_report(study: Study, path: Path) -> None:
    """Several hosts may end at once, so the file is replaced whole."""
    page = render(compare_within(study))
    with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, prefix=".report-", delete=False) as file:
        file.write(page)
    Path(file.name).chmod(0o644)
    Path(file.name).replace(path)


class _Anchors:
    """Names a section after its title, so that a link still leads there when the study has grown."""

    def __init__(self, chapters: Iterable[str]) -> None:
        self._taken = {"answer", "warnings", "provenance", "data", *map(self._words, chapters)}

    @staticmethod
    def _words(title: str) -> str:
        return "-".join(re.findall(r"[^\W_]+", title.lower()))

    def __call__(self, title: str) -> str:
        name = self._words(title)
        name = f"{name}-{digest(title)[:4]}" if name in self._taken else name
        self._taken.add(name)
        return name


def _proof_note(study: Study) -> str:
    proven = {m.proven for m in study.measurements}
    live = "The checks were read back from the running server. " if True in proven else ""
    return live + ("An imported log tells nothing of what its server got." if False in proven else "")


def _caveat(outcome: Outcome) -> str:
    """For a saved picture, which leaves the page's warnings behind."""
    study = outcome.studies[0]
    serious = sum(warning.rank <= Rank.SKEWS for warning in outcome.ranked_warnings)
    parts = (
        "This is a smoke run, which says nothing about speed." if study.smoke else "",
        "Imported logs are unproven." if not all(m.proven for m in study.measurements) else "",
        f"The report has {counted(serious, 'warning')} that may change the result." if serious else "",
    )
    return " ".join(filter(None, parts))


def templates() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(LAB / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def render(outcome: Outcome) -> str:
    from plotly.offline import get_plotlyjs

    names = Names(outcome)
    lines = charts.Lines(outcome, names)
    for cell in in_order(outcome.cells, names):
        lines.of(cell)
    over_time, mutexes = charts.over_time(outcome, names, lines)
    by_threads = charts.by_threads(outcome, names, lines)
    study, chapters = outcome.studies[0], report_chapters(outcome, names)
    # The overall result belongs on the first screen, above the menu.
    overall = [section for section in comparison_tables.overall(outcome, names, costs=True) if section.rows]
    chapters["Verdicts"] = [section for section in chapters["Verdicts"] if section not in overall]
    top = [section for section in failure_sections(outcome) if section.rows]
    data = {
        "name": study.name,
        "scope": scope(outcome, names),
        "provenance": provenance(study),
        "caveat": _caveat(outcome),
        "units": {kind: size_unit(outcome.cells, f"{kind}_peak_bytes") for kind in ("rss", "vsz")},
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
    folder = LAB / "templates"
    return (
        templates()
        .get_template("report.html.j2")
        .render(
            study=study,
            answer=answer(outcome),
            overall=overall,
            top=top,
            warning_count=sum(len(section.rows) for section in top),
            chapters=chapters,
            anchor=_Anchors(chapters),
            proof_note=_proof_note(study),
            has_imports=not all(m.proven for m in study.measurements),
            charted={metric for panel in by_threads for metric in panel["metrics"]},
            unequal_rounds=unequal_rounds(outcome),
            data=data,
            first_rows=FIRST_ROWS,
            style=(folder / "report.css").read_text(encoding="utf-8"),
            scripts=[
                get_plotlyjs(),
                *((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS),
            ],
        )
    )
