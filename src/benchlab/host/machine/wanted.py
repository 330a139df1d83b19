"""Checks the inventory's tuning variables, which are text when they come from -e or an INI file."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ..lab import HostError
from . import kernel_files, knobs
from .knobs import Value

_SWITCH = {
    **dict.fromkeys(("true", "on", "yes", "1"), True),
    **dict.fromkeys(("false", "off", "no", "0"), False),
}
_THP_MODES = ("always", "madvise", "never")


def settings(written: Mapping[str, object], system_root: Path) -> dict[str, Value]:
    """The knobs that are to be set, in the order in which to set them."""
    words = {knob: str(written.get(knob)).strip().lower() for knob in knobs.KNOBS}
    return {
        knob: _value(knob, word, system_root)
        for knob, word in words.items()
        if word not in ("none", "null", "")
    }


def _value(knob: str, word: str, system_root: Path) -> Value:
    if knob == "swappiness":
        if word.isdecimal() and int(word) <= 200:
            return int(word)
        allowed = "0 to 200"
    elif knob in ("governor", "thp"):
        choices = _governors(system_root) if knob == "governor" else _THP_MODES
        if word in choices or not choices:
            return word
        allowed = ", ".join(choices)
    elif word in _SWITCH:
        return _SWITCH[word]
    else:
        allowed = "true, false"
    raise HostError(f"host_tuning_{knob} cannot be {word!r} on this host; use {allowed}, or null to leave it")


def _governors(system_root: Path) -> tuple[str, ...]:
    place = knobs.locate("governor", system_root)
    if place is None:
        return ()
    offered = kernel_files.text(place.files(system_root)[0].with_name("scaling_available_governors"))
    return tuple((offered or "").split())
