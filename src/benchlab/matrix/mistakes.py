"""Mistakes in a matrix, and where they stand."""

import difflib
from collections.abc import Iterable

KeyPath = tuple[str | int, ...]


class MistakeError(ValueError):
    """A wrong value. `path` leads to it from the part being checked."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path: KeyPath = path


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    choices = list(known)
    by_lower = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(name.lower()[:200], by_lower, n=1)
    if nearest:
        return f"unknown {what} {name!r}; did you mean {by_lower[nearest[0]]!r}?"
    if not choices:
        return f"unknown {what} {name!r}; none is defined"
    return f"unknown {what} {name!r}; choose from {', '.join(choices[:40])}"


def one_of(what: str, name: object, known: Iterable[str]) -> str:
    choices = list(known)
    if str(name).lower() not in choices:
        raise ValueError(unknown(what, str(name), choices))
    return str(name).lower()
