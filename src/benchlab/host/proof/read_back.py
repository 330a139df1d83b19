"""Reads back from the running server whatever the proof needs."""

from __future__ import annotations

import functools
import re
from pathlib import Path

from elftools.elf.elffile import ELFFile

from ..data import tables
from ..records.evidence import Evidence
from ..server import proc
from ..server.server import Server
from . import settings

_FAMILY_SYMBOLS = {"jemalloc": "mallctl", "tcmalloc": "tc_malloc", "mimalloc": "mi_malloc"}
_GLIBC = re.compile(r"(libc\.so\.6|libc-[\d.]+\.so|ld-linux[\w-]*\.so\.\d|ld-[\d.]+\.so)")


@functools.cache
def allocator_family(path: str) -> str | None:
    """Which allocator a file is, by the symbols that it defines. None if it does not define malloc."""
    if _GLIBC.fullmatch(Path(path).name):
        return None
    if not Path(path).exists():
        # A package update removed it before it was ever looked at, so only its name is left to go by.
        return next((family for family in _FAMILY_SYMBOLS if family in Path(path).name), None)
    with Path(path).open("rb") as file:
        elf = ELFFile(file)
        index = elf.get_section_by_name(".gnu.hash") or elf.get_section_by_name(".hash")

        def defines(name: str) -> bool:
            symbol = index.get_symbol(name) if index else None  # type: ignore[attr-defined]
            return symbol is not None and symbol["st_shndx"] != "SHN_UNDEF"

        if not defines("malloc"):
            return None
        return next(
            (family for family, name in _FAMILY_SYMBOLS.items() if defines(name)), "another allocator"
        )


def observe(server: Server, schema: str = "", tls_cipher: str = "") -> Evidence:
    """`schema` and `tls_cipher` are the workload's, if there is one."""
    instance = server.instance
    with server.session() as query:
        evidence = settings.observe(query, instance.options, instance.expected)
        evidence["engines"] = tables.engines(query, [schema])
    evidence["tls_cipher"] = tls_cipher
    if server.process:
        proc.observe(evidence, server.process.pid, instance.allocator, allocator_family)
        evidence["complaints"] = server.process.complaints()
    else:
        evidence["lacks_process"] = True
    return evidence
