"""Variables that a server moves together, so that setting one may change the other."""

from __future__ import annotations

from collections.abc import Container, Iterable

_PARTNERS = (
    ("innodb_io_capacity", "innodb_io_capacity_max"),
    ("innodb_max_dirty_pages_pct", "innodb_max_dirty_pages_pct_lwm"),
    ("character_set_server", "collation_server"),
    ("read_only", "super_read_only"),
    ("query_cache_type", "query_cache_size"),
)


def with_partners(names: Iterable[str], shown: Container[str]) -> list[str]:
    """Also those that the server may move along with them."""
    groups = (next((group for group in _PARTNERS if name in group), (name,)) for name in names)
    return list(dict.fromkeys(name for group in groups for name in group if name in shown))
