"""Finds the lines that matter in an error log, which may be hundreds of megabytes long."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..proof.server_words import COMPLAINT

_WINDOW = 256 * 1024
_MOST_COMPLAINTS = 200
_CAUSES = (r"unknown (variable|option)", r"error while loading", r"\[ERROR\]", r"(?i)error|invalid|failed")
_NOISE = re.compile(
    r"Aborting|error-message file|designated data directory|ld\.so: |<jemalloc>: (-- |malloc_conf)"
)


class ErrorLog:
    """The part of a log that was written from now on, or the whole of it."""

    def __init__(self, path: Path, whole: bool = False) -> None:
        self.path = path
        self.start = path.stat().st_size if path.exists() and not whole else 0

    def _lines(self, *, from_end: bool) -> list[str]:
        with self.path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            file.seek(max(self.start, size - _WINDOW) if from_end else self.start)
            text = file.read(_WINDOW).decode(errors="replace")
        return [line.strip()[:400] for line in text.splitlines() if line.strip()]

    def complaints(self) -> list[str]:
        """Start-up warnings about things that the server runs on without."""
        return [line for line in self._lines(from_end=False) if COMPLAINT.search(line)][:_MOST_COMPLAINTS]

    def telling_line(self) -> str:
        lines = [line for line in self._lines(from_end=True) if not _NOISE.search(line)]
        found = (line for cause in _CAUSES for line in lines if re.search(cause, line))
        return next(found, lines[-1] if lines else "its log is empty")

    def last_words(self) -> str:
        """The signal, if the server's own handler caught it, and the log's tail."""
        lines = self._lines(from_end=True)
        causes = [line for line in lines if re.search(r"got signal \d+|Assertion failure", line)][:2]
        return " | ".join(dict.fromkeys([*causes, *lines[-3:]]))
