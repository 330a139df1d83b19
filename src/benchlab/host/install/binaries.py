"""What can be learned of a program or library from its file."""

from __future__ import annotations

import hashlib
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypedDict, TypeVar, cast

from ...core.json_files import read_json, write_json
from ..lab import HostError, Lab
from ..programs import attempt

_MACHINES = {3: "32-bit x86", 21: "ppc64", 22: "s390x", 40: "32-bit Arm", 62: "x86_64", 183: "aarch64"}
DEBUG_FILES = Path("/usr/lib/debug/.build-id")

Learned = TypeVar("Learned", bound=Mapping[str, object])


class _Note(TypedDict):
    signature: list[int]
    sha256: str


def _machine(file: Path) -> str | None:
    with file.open("rb") as opened:
        header = opened.read(20)
    if not header.startswith(b"\x7fELF") or len(header) < 20:
        return None
    number = int.from_bytes(header[18:20], "little" if header[5] == 1 else "big")
    return _MACHINES.get(number, f"ELF machine {number}")


def check_architecture(file: Path) -> None:
    built_for, host = _machine(file), _machine(Path(sys.executable))
    if built_for not in (None, host):
        raise HostError(
            f"{file.name} is built for another architecture: {built_for}, and this host is {host}"
        )


def missing_libraries(file: Path, library_path: str | None = None) -> list[str]:
    _, listed, _ = attempt("ldd", file, LD_LIBRARY_PATH=library_path or "")
    return sorted(set(re.findall(r"(\S+) => not found", listed)))


def is_stripped(file: Path) -> bool:
    """Whether perf finds no symbol table, in the file or in a package of debug symbols."""
    # On demand, since this module also installs pyelftools.
    from elftools.elf.elffile import ELFFile

    if _machine(file) is None:
        return False
    with file.open("rb") as opened:
        elf = ELFFile(opened)
        if elf.get_section_by_name(".symtab"):
            return False
        notes = elf.get_section_by_name(".note.gnu.build-id")
        ids = [note["n_desc"] for note in notes.iter_notes()] if notes else []  # type: ignore[attr-defined]
    return not any((DEBUG_FILES / each[:2] / f"{each[2:]}.debug").is_file() for each in ids)


def remembered(lab: Lab, file: Path, learn: Callable[[], Learned]) -> tuple[Learned, str]:
    """`learn()` and the file's sha256, worked out again only when the file has changed."""
    if known := _still_known(lab, file):
        return cast(Learned, known), known["sha256"]
    signature, learned, checksum = _signature(file), learn(), sha256(lab, file)
    if not lab.check_mode:
        _note(lab, file).parent.mkdir(parents=True, exist_ok=True)
        write_json(_note(lab, file), {"signature": signature, **learned, "sha256": checksum})
    return learned, checksum


def sha256(lab: Lab, file: Path) -> str:
    if known := _still_known(lab, file):
        return known["sha256"]
    digest = hashlib.sha256()
    with file.open("rb") as opened:
        while block := opened.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _still_known(lab: Lab, file: Path) -> _Note | None:
    known: _Note | None = read_json(_note(lab, file))
    return known if known and known["signature"] == _signature(file) else None


def _note(lab: Lab, file: Path) -> Path:
    return lab.state / "binaries" / f"{hashlib.sha256(bytes(file)).hexdigest()[:16]}.json"


def _signature(file: Path) -> list[int]:
    status = file.stat()
    # ctime catches a change in place that keeps the size and restores mtime.
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def is_version(asked: str, reported: str) -> bool:
    """Whether the numbers before any dash agree, as far as they were asked for: 8.4.2 is 8.4, not 8.4.20."""
    wanted = asked.partition("-")[0].split(".")
    return reported.partition("-")[0].split(".")[: len(wanted)] == wanted
