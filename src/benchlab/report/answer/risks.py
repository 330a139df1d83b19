"""The sentence that says which side of a comparison puts committed data at more risk."""

from benchlab.core.units import counted
from benchlab.report.wording import Names, some
from benchlab.stats.compare import Comparisons
from benchlab.stats.verdicts import Verdict
from benchlab.stats.warnings import risks

_MOST_SAID = 2


def warning(outcome: Comparisons) -> str:
    """Of any variant that takes a risk which its baseline does not, and of a baseline that wins by one."""
    names = Names(outcome)
    takers: dict[str, dict[str, None]] = {}
    for row in outcome.judged_variants:
        new, old = [pair.new for pair in row.pairs], [pair.old for pair in row.pairs if pair.old]
        if not (any(cell.ok for cell in new) and any(cell.ok for cell in old)):
            continue
        sides = [(names.side(new[0].labels), new, old)]
        if row.verdict == Verdict.SLOWER:
            sides.append((names.baseline(old[0].labels), old, new))
        for name, own, other in sides:
            if taken := risks.beyond(own, other):
                takers.setdefault("; ".join(map(str, taken)), {})[name] = None
    sentences = [f"Warning: committed data is at risk in {some(who)}: {why}." for why, who in takers.items()]
    if rest := [name for who in list(takers.values())[_MOST_SAID:] for name in who]:
        sentences[_MOST_SAID:] = [f"It is also at risk in {counted(len(rest), 'other')}: {some(rest)}."]
    return " ".join(sentences)
