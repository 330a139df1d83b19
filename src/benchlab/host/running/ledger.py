"""What the lab has left on each running server. It is written first, so that a later command can undo it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Optional

from ...core.json_files import read_json, write_json
from ...core.names import digest
from ...core.parsing import parse
from ..lab import Lab
from ..records.evidence import Life
from ..records.running import Login


@dataclass
class Visit:
    login: Login
    is_open: bool = False  # a start or a load has not tidied up yet
    life: Optional[Life] = None  # of the server whose globals were set
    before: dict[str, Any] = field(default_factory=dict)  # their values
    after: dict[str, Any] = field(default_factory=dict)  # once all were set

    def file(self, lab: Lab) -> Path:
        return lab.state / f"{digest([self.login.place, self.login.database])}.visit"

    def save(self, lab: Lab) -> None:
        write_json(self.file(lab), asdict(self))


def visits(lab: Lab) -> list[Visit]:
    return [parse(Visit, read_json(file)) for file in sorted(lab.state.glob("*.visit"))]


def passwords_needed(lab: Lab, only_open: bool = True) -> list[str]:
    """Where each comes from; an empty text for a server that needs none."""
    return [each.login.password_from or "" for each in visits(lab) if each.is_open or not only_open]
