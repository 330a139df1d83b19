"""The options that `tune` tries by itself. None trades away durability or changes a query's answer."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Circumstances:
    """What one run of the untuned server showed."""

    flavor: str
    engine: str
    variables: Mapping[str, str]
    counters: Mapping[str, int]  # those that rose
    threads_per_cpu: float
    writes: bool
    saves_memory: bool  # that is the objective, or the server is over a limit on it

    def saw(self, counter: str) -> bool:
        return any(re.fullmatch(counter, name, re.IGNORECASE) for name in self.counters)


@dataclass(frozen=True)
class WorthTuning:
    name: str
    values: tuple[str, ...]
    suits: Callable[[Circumstances], bool]
    # An option that would otherwise cap it, and the multiple of its value that this one gets.
    partner: tuple[str, int] | None = None


def _innodb(seen: Circumstances) -> bool:
    return seen.engine == "innodb"


def _innodb_writes(seen: Circumstances) -> bool:
    return _innodb(seen) and seen.writes


def _crowded(seen: Circumstances) -> bool:
    return seen.threads_per_cpu > 2


def _spills(counter: str) -> Callable[[Circumstances], bool]:
    return lambda seen: seen.saw(counter)


# The pool, the redo log and the allocators depend on the host and the matrix, so the search adds them.
WORTH_TUNING = (
    WorthTuning("innodb_adaptive_hash_index", ("ON", "OFF"), _innodb),
    WorthTuning("innodb_spin_wait_delay", ("0", "6", "24", "48"), lambda s: _innodb(s) and _crowded(s)),
    WorthTuning("innodb_thread_concurrency", ("0", "16", "64"), lambda s: _innodb(s) and _crowded(s)),
    WorthTuning(
        "innodb_io_capacity", ("1000", "4000", "20000"), _innodb_writes, ("innodb_io_capacity_max", 2)
    ),
    WorthTuning("innodb_lru_scan_depth", ("256", "1024", "4096"), _innodb_writes),
    WorthTuning("innodb_max_dirty_pages_pct", ("50", "75", "90"), _innodb_writes),
    WorthTuning("innodb_flush_neighbors", ("0", "1"), _innodb_writes),
    WorthTuning("innodb_log_writer_threads", ("ON", "OFF"), _innodb_writes),
    WorthTuning("innodb_purge_threads", ("1", "4", "8"), _innodb_writes),
    # MariaDB gave its change buffer up after it had corrupted data.
    WorthTuning(
        "innodb_change_buffering", ("none", "all"), lambda s: _innodb_writes(s) and s.flavor != "mariadb"
    ),
    WorthTuning(
        "innodb_log_buffer_size",
        ("16M", "64M", "256M"),
        lambda s: _innodb(s) and (s.saves_memory or s.saw("Innodb_log_waits")),
    ),
    # Never back to fsync, which wins by using the page cache, where no limit on RSS sees it.
    WorthTuning(
        "innodb_flush_method",
        ("O_DIRECT",),
        lambda s: _innodb_writes(s) and s.variables.get("innodb_flush_method") in ("", "fsync"),
    ),
    WorthTuning("rocksdb_max_background_jobs", ("2", "4", "8"), lambda s: s.engine == "rocksdb" and s.writes),
    WorthTuning("table_open_cache", ("4000", "16000"), _spills("Table_open_cache_overflows")),
    WorthTuning("sort_buffer_size", ("256K", "1M", "4M"), _spills("Sort_merge_passes")),
    WorthTuning("join_buffer_size", ("256K", "1M", "4M"), _spills("Select_full_join")),
    WorthTuning(
        "tmp_table_size", ("64M", "256M"), _spills("Created_tmp_disk_tables"), ("max_heap_table_size", 1)
    ),
)
# In MySQL, in MariaDB or in both.
NEED_A_RESTART = ("innodb_purge_threads", "innodb_log_buffer_size", "innodb_flush_method")
