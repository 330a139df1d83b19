"""Reads the small files of /proc and /sys. Any of them may be absent."""

from __future__ import annotations

import re
from pathlib import Path

CPU_FOLDER = "sys/devices/system/cpu"


def text(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip() or None
    except OSError:
        return None


def lines(path: Path) -> list[str]:
    return (text(path) or "").splitlines()


def number(path: Path) -> int | None:
    content = text(path) or ""
    return int(content) if content.isdecimal() else None


def selected(path: Path) -> str | None:
    """The value in force: `madvise` of `always [madvise] never`, or else the whole content."""
    content = text(path)
    match = re.search(r"\[(.+?)\]", content or "")
    return match[1] if match else content


def fields(path: Path, separator: str = ":") -> dict[str, str]:
    """The `name: value` lines of a file."""
    parts = (line.partition(separator) for line in lines(path))
    return {name.strip(): value.strip() for name, found, value in parts if found}


def cpu_list(content: str | None) -> list[int]:
    """The CPUs of a list such as 0-3,8."""
    ranges = re.findall(r"(\d+)(?:-(\d+))?", content or "")
    return [cpu for first, last in ranges for cpu in range(int(first), int(last or first) + 1)]


def online_cpus(system_root: Path) -> list[int]:
    return cpu_list(text(system_root / CPU_FOLDER / "online"))
