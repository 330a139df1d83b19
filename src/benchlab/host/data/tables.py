"""Looks at the benchmark's tables: their engines, their rows, and reading them into the pool."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

import pymysql

from ..lab import HostError
from ..records.job import DataSetJob
from ..records.running import MARKER
from ..server.queries import Query, quoted
from ..server.server import Server

_READERS = 8
_INDEX_IS_INVISIBLE = 1176
_POOL_IS_FULL_BELOW = 0.05


def engines(query: Query, schemas: list[str]) -> dict[str, str]:
    """By schema.table."""
    rows = query(
        "SELECT table_schema, table_name, engine FROM information_schema.tables "
        "WHERE table_schema IN %s AND table_type = 'BASE TABLE'",
        [schemas],
    )
    return {f"{schema}.{table}": engine for schema, table, engine in rows if table != MARKER}


def quoted_table(name: str) -> str:
    return ".".join(map(quoted, name.split(".", 1)))


def count_rows(
    server: Server, dataset: DataSetJob, databases: list[str], is_as_loaded: bool
) -> dict[str, int]:
    """Count every table, and refuse a load that lacks a table, a row or an index."""
    with server.session(dataset.scan_seconds) as query:
        counted = {
            name: query(f"SELECT COUNT(*) FROM {quoted_table(name)}")[0][0]
            for name in engines(query, databases)
        }
    for schema in dataset.schemas if is_as_loaded else ():
        if not any(map(schema.has_table, counted)):
            raise HostError(f"the prepare of {schema.script.name} made no table")
        for table, rows in schema.rows.items():
            found = counted.get(f"{schema.name}.{table}")
            if found != rows:
                raise HostError(
                    f"{table} should have {rows} rows, but "
                    + ("is missing" if found is None else f"has {found}")
                )
    return counted


def fill_pool(server: Server, dataset: DataSetJob, databases: list[str]) -> None:
    """Read every index once, or as much as the pool holds."""
    with server.session() as query:
        indexes = query(
            "SELECT table_schema, table_name, index_name, column_name FROM information_schema.statistics "
            "WHERE table_schema IN %s AND seq_in_index = 1 AND column_name IS NOT NULL "
            "AND index_type NOT IN ('FULLTEXT', 'SPATIAL') ORDER BY 1, 2, 3",
            [databases],
        )

    def read(index: tuple[str, ...]) -> None:
        schema, table, name, column = map(quoted, index)
        with server.session(dataset.scan_seconds) as query:
            if server.instance.engine != "innodb" or not _pool_is_full(query):
                try:
                    # Not COUNT(*), which MySQL 8 answers without keeping the pages.
                    query(f"SELECT SUM(LENGTH({column})) FROM {schema}.{table} FORCE INDEX ({name})")
                except pymysql.MySQLError as error:
                    if error.args[0] != _INDEX_IS_INVISIBLE:
                        raise

    with ThreadPoolExecutor(_READERS) as pool:
        list(pool.map(read, indexes))


def _pool_is_full(query: Query) -> bool:
    pages: dict[str, str] = dict(query("SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_pages_%'"))
    free, total = (int(pages[f"Innodb_buffer_pool_pages_{kind}"]) for kind in ("free", "total"))
    return free < _POOL_IS_FULL_BELOW * total
