"""The report as one HTML file that needs no network."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from benchlab.core.units import counted
from benchlab.report.answer.answer import answer
from benchlab.report.contents import report_chapters, scope
from benchlab.report.formats import charts, evidence, page
from benchlab.report.tables import comparison_tables
from benchlab.report.tables.failures import failure_sections
from benchlab.report.tables.measurement_tables import in_order, size_unit, unequal_rounds
from benchlab.report.tables.provenance import provenance
from benchlab.report.wording import TOO_FEW_ROUNDS, Names, interval
from benchlab.results.model import Study
from benchlab.stats.compare import Comparisons, compare_within
from benchlab.stats.warnings.warnings import Rank

_TRIALS = "Each line is the trials of one start, whose capacity is the median."


def write_report(study: Study, path: Path) -> None:
    """Several hosts may end at once, so the file is replaced whole."""
    text = render(compare_within(study))
    with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, prefix=".report-", delete=False) as file:
        file.write(text)
    Path(file.name).chmod(0o644)
    Path(file.name).replace(path)


def _proof_note(study: Study) -> str:
    proven = {m.proven for m in study.measurements}
    live = "The checks were read back from the running server. " if True in proven else ""
    return live + ("An imported log tells nothing of what its server got." if False in proven else "")


def _caveat(outcome: Comparisons) -> str:
    """For a saved picture, which leaves the page's warnings behind."""
    study = outcome.studies[0]
    serious = sum(warning.rank <= Rank.SKEWS for warning in outcome.ranked_warnings)
    parts = (
        "This is a smoke run, which says nothing about speed." if study.smoke else "",
        "Imported logs are unproven." if not all(m.proven for m in study.measurements) else "",
        f"The report has {counted(serious, 'warning')} that may change the result." if serious else "",
    )
    return " ".join(filter(None, parts))


def _means_note(outcome: Comparisons) -> str:
    """It speaks of error bars only if the charts have any."""
    if all(len(cell.ok) < 2 for cell in outcome.cells):
        return f"Each figure is from one round, which is {TOO_FEW_ROUNDS}."
    bars = "The error bars run from the lowest round to the highest."
    return f"The figures are geometric means. {bars}{unequal_rounds(outcome)}"


def render(outcome: Comparisons) -> str:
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
    return page.render(
        "report",
        data,
        chapters,
        study=study,
        answer=answer(outcome),
        overall=overall,
        top=page.heads_and_tails(top),
        chapters=chapters,
        proof_note=_proof_note(study),
        has_imports=not all(m.proven for m in study.measurements),
        has_intervals=any(interval(row) for rows in outcome.by_cell.values() for row in rows),
        charted={metric for panel in by_threads for metric in panel["metrics"]},
        means_note=_means_note(outcome),
        load_note=_TRIALS if any(cell.finds_capacity for cell in outcome.cells) else _means_note(outcome),
    )
