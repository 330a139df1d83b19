"""Reserves huge pages for a start, and puts back what was found. Needs root."""

from __future__ import annotations

from pathlib import Path

from ..core.json_files import read_json, write_json
from .lab import HostError, Json, Lab
from .processes import boot_id

_VM = Path("/proc/sys/vm")


def _read(knob: str) -> int:
    return int((_VM / knob).read_text())


def _write(knob: str, value: int) -> None:
    (_VM / knob).write_text(str(value))


def _found(lab: Lab) -> Json | None:
    saved = read_json(lab.huge_pages_found)
    return saved["knobs"] if saved and saved["boot"] == boot_id() else None


def reserve(lab: Lab, pages: int, group_id: int) -> Json:
    """A shortfall is only a warning: the proof makes this start invalid, and the others still run."""
    if lab.check_mode:
        return {"changed": True}
    found = _found(lab) or {knob: _read(knob) for knob in ("nr_hugepages", "hugetlb_shm_group")}
    write_json(lab.huge_pages_found, {"boot": boot_id(), "knobs": found})
    before, wanted = _read("nr_hugepages"), found["nr_hugepages"] + pages
    try:
        _write("nr_hugepages", wanted)
        if _read("nr_hugepages") < wanted:
            (_VM / "compact_memory").write_text("1")
            _write("nr_hugepages", wanted)
        # MySQL 5.x takes its pages through shmget, which only this group may do.
        _write("hugetlb_shm_group", group_id)
    except OSError as error:
        return {"changed": False, "notices": [f"cannot reserve huge pages: {error}"]}
    got = _read("nr_hugepages") - found["nr_hugepages"]
    warnings = [f"the kernel gave {got} of the {pages} huge pages asked for"] if got < pages else []
    return {"changed": before != _read("nr_hugepages"), "notices": warnings}


def give_back(lab: Lab) -> Json:
    held = lab.huge_pages_found.exists()
    if lab.check_mode:
        return {"changed": held}
    for knob, value in (_found(lab) or {}).items():
        if _read(knob) != value:
            _write(knob, value)
        if _read(knob) != value:
            raise HostError(
                f"vm.{knob} is {_read(knob)}, not the {value} found; something still uses the pages"
            )
    lab.huge_pages_found.unlink(missing_ok=True)
    return {"changed": held}
