"""What any server can be asked about its settings. It needs no driver."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..records.evidence import Plugin

Query = Callable[..., list[tuple[Any, ...]]]


def quoted(identifier: str) -> str:
    return "`" + identifier.replace("`", "``") + "`"


def is_lost(error: Exception) -> bool:
    """Whether it is the driver's own error, and no answer of the server's."""
    return not isinstance(code := error.args[0], int) or code < 1000 or 2000 <= code < 3000


def variables(query: Query) -> dict[str, str]:
    return {name.lower(): value or "" for name, value in query("SHOW GLOBAL VARIABLES")}


def counters(query: Query) -> dict[str, int]:
    return {name: int(value) for name, value in query("SHOW GLOBAL STATUS") if str(value).isdecimal()}


def plugins(query: Query) -> dict[str, Plugin]:
    rows = query("SELECT plugin_name, plugin_status, plugin_library FROM information_schema.plugins")
    return {name.lower(): {"status": status, "library": library} for name, status, library in rows}


def redo_capacity(shown: dict[str, str], counted: dict[str, int]) -> int | None:
    """In bytes. From MySQL 8.0.30 on, the variables do not tell which of them is in force."""
    files = int(shown.get("innodb_log_file_size", 0)) * int(shown.get("innodb_log_files_in_group", 1))
    return counted.get("Innodb_redo_log_capacity_resized") or files or None


def unfilled_pool(engine: str, shown: dict[str, str], counted: dict[str, int]) -> int:
    """The bytes of the pool that are not in RSS yet, since a page is first touched when it is used."""
    lower = {name.lower(): count for name, count in counted.items()}
    if engine == "rocksdb":
        size = int(shown.get("rocksdb_block_cache_size", 0))
        return max(size - lower.get("rocksdb_block_cache_bytes_write", size), 0)
    return lower.get("innodb_buffer_pool_pages_free", 0) * lower.get("innodb_page_size", 0)
