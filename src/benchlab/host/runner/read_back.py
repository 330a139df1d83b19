"""Reads back from the running server whatever the proof needs."""

from __future__ import annotations

import functools
import re
from pathlib import Path

from elftools.elf.elffile import ELFFile

from ..evidence import Evidence, Plugin
from ..proof.options import variables_for
from . import instruments, proc, tables
from .server import Query, Server

_FAMILY_SYMBOLS = {"jemalloc": "mallctl", "tcmalloc": "tc_malloc", "mimalloc": "mi_malloc"}
_GLIBC = re.compile(r"(libc\.so\.6|libc-[\d.]+\.so|ld-linux[\w-]*\.so\.\d|ld-[\d.]+\.so)")
_DELETED = " (deleted)"
_ALWAYS_READ = (
    "innodb_buffer_pool_chunk_size",
    "innodb_buffer_pool_instances",
    "innodb_buffer_pool_size",
    "large_pages",
    "performance_schema",
    "rocksdb_block_cache_size",
    "thread_handling",
    "version",
)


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


def variables(query: Query) -> dict[str, str]:
    return {name.lower(): value or "" for name, value in query("SHOW GLOBAL VARIABLES")}


def counters(query: Query) -> dict[str, int]:
    return {name: int(value) for name, value in query("SHOW GLOBAL STATUS") if str(value).isdecimal()}


def redo_capacity(shown: dict[str, str], counted: dict[str, int]) -> int | None:
    """In bytes. From MySQL 8.0.30 on, the variables do not tell which of them is in force."""
    files = int(shown.get("innodb_log_file_size", 0)) * int(shown.get("innodb_log_files_in_group", 1))
    return counted.get("Innodb_redo_log_capacity_resized") or files or None


def _plugins(query: Query) -> dict[str, Plugin]:
    rows = query("SELECT plugin_name, plugin_status, plugin_library FROM information_schema.plugins")
    return {name.lower(): {"status": status, "library": library} for name, status, library in rows}


def observe(server: Server, schema: str = "", tls_cipher: str = "") -> Evidence:
    """`schema` and `tls_cipher` are the workload's, if there is one."""
    instance, pid = server.instance, server.pid
    wanted = {*_ALWAYS_READ, *(name for option in instance.expected for name in variables_for(option.name))}
    with server.session() as query:
        shown = variables(query)
        pool_threads = query("SHOW GLOBAL STATUS LIKE 'Threadpool_threads'")
        engines = tables.engines(query, [schema])
        plugins = _plugins(query)
        is_instrumented = shown.get("performance_schema") == "ON"
        counted, consumers = instruments.observe(query, instance.options if is_instrumented else {})
    files, environment = proc.code_files(pid), proc.environment(pid)
    mapped = {path.removesuffix(_DELETED) for path in files}
    huge_bytes = proc.memory(pid).get("HugetlbPages", 0)
    return {
        "allocators": {path: family for path in sorted(mapped) if (family := allocator_family(path))},
        "preload_mapped": instance.allocator["path"] in mapped,
        "replaced": sorted(path.removesuffix(_DELETED) for path in files if _is_replaced(path)),
        "environment": {name: environment[name] for name in instance.allocator["env"] if name in environment},
        "complaints": server.log.complaints(),
        "huge_bytes_touched": huge_bytes,
        "huge_mappings": proc.huge_mappings(pid) if huge_bytes else [],
        "thread_pool_threads": int(pool_threads[0][1]) if pool_threads else None,
        "cpus": proc.allowed_cpus(pid),
        "engines": engines,
        "tls_cipher": tls_cipher,
        "plugins": {
            name: plugin
            for name, plugin in plugins.items()
            if plugin["library"] or not wanted.isdisjoint((name, f"plugin_{name}"))
        },
        "instruments": counted,
        "consumers": consumers,
        "variables": {name: shown[name] for name in sorted(wanted & shown.keys())},
    }


def _is_replaced(path: str) -> bool:
    """Anonymous memory can be listed as deleted too."""
    return path.endswith(_DELETED) and not path.startswith(("/memfd:", "/dev/", "/[", "/SYSV", "/anon_"))
