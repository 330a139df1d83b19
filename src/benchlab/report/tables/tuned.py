"""The changes that `tune` found, each with its share."""

from benchlab.catalog.metrics import BY_NAME
from benchlab.report.formats.sections import Row, Section, listing
from benchlab.report.wording import change
from benchlab.results.tuned import Share, TuneFile
from benchlab.stats.compare import Comparisons


def _figures(share: Share) -> list[str]:
    worth = f"{change(share['ratio'])} ({change(share['low'])} to {change(share['high'])})"
    return [
        "" if share["share"] is None else f"{share['share']:.0%}",
        "" if share["ratio"] is None else worth,
        share["needed"],
    ]


def table(tuned: TuneFile) -> Section:
    rows = [
        Row(
            [
                ("with " if place else "") + name,
                tuned["changes"][name]["baseline"],
                tuned["changes"][name]["tuned"],
                *([""] * 3 if place else _figures(share)),
            ]
        )
        for share in tuned["shares"]
        for place, name in enumerate(share["settings"])
    ]
    columns = ["setting", "untuned", "tuned", "share", BY_NAME[tuned["metric"]].title, "without it"]
    note = "Each was measured by undoing it alone, in rounds before those that confirmed the whole."
    return Section("Changes", rows, columns, note, words=(0, 1, 2, 5)).without_empty_columns()


def sections(outcome: Comparisons) -> list[Section]:
    if not (tuned := outcome.studies[0].tuned):
        return []
    of_the_search = [text for text in tuned["warnings"] if text not in outcome.warnings]
    return [listing("What tune found", [tuned["answer"], *of_the_search]), table(tuned)]
