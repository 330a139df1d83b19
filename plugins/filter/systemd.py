"""Filters for the template of a systemd unit."""

from collections.abc import Callable

from benchlab.plan.systemd import unit_path, unit_word


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"unit_path": unit_path, "unit_word": unit_word}
