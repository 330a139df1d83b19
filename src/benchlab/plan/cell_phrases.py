"""Says in a few words which of a study's cells or variants something is true of."""

from collections.abc import Collection, Iterable, Mapping

from benchlab.core.units import counted

Labels = Mapping[str, str]

_MOST_NAMED = 3
_MOST_VALUES = 6


def values_by_axis(labels: Iterable[Labels]) -> dict[str, list[str]]:
    """In order of first appearance."""
    found: dict[str, dict[str, None]] = {}
    for each in labels:
        for axis, value in each.items():
            found.setdefault(axis, {})[value] = None
    return {axis: list(values) for axis, values in found.items()}


def listed(texts: Collection[str], most: int = _MOST_VALUES, comma: str = ", ", last: str = " and ") -> str:
    shown = [*list(texts)[:most], *([f"{len(texts) - most:,} more"] if len(texts) > most else [])]
    return last.join(filter(None, (comma.join(shown[:-1]), shown[-1])))


class CellPhrases:
    def __init__(self, everything: Iterable[Labels], noun: str = "cell") -> None:
        self._all, self._noun = list(everything), noun
        self._values = values_by_axis(self._all)

    def name(self, labels: Labels) -> str:
        """By the axes that vary."""
        return " ".join(f"{axis}={value}" for axis, value in labels.items() if len(self._values[axis]) > 1)

    def of(self, chosen: Collection[Labels]) -> str:
        nouns = counted(len(chosen), self._noun)
        if len(chosen) == len(self._all):
            return f"all {nouns}" if len(chosen) > 1 else f"the only {self._noun}"
        if len(chosen) > 1 and (shared := self._shared(chosen)):
            return f"the {nouns} with {shared}"
        names = [self.name(labels) for labels in chosen]
        return f"{nouns} ({listed(names, _MOST_NAMED, '; ', '; and ')})"

    def _shared(self, chosen: Collection[Labels]) -> str:
        """Values that pick out exactly these, if there are such."""
        narrowed = {
            axis: values
            for axis, values in values_by_axis(chosen).items()
            if len(values) < len(self._values[axis]) and len(values) <= _MOST_VALUES
        }

        def fits(labels: Labels) -> bool:
            return all(labels.get(axis) in values for axis, values in narrowed.items())

        if not all(map(fits, chosen)) or sum(map(fits, self._all)) != len(chosen):
            return ""
        return " and ".join(f"{axis}={listed(values, last=' or ')}" for axis, values in narrowed.items())
