"""The checks that a measurement must pass, from a job and the evidence that the runner took."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..records.evidence import Evidence
from ..records.generator import Schema
from ..records.instance import Allocator, Instance
from ..records.job import Setup
from ..records.running import AS_FOUND
from . import options, server_words
from .check import Check, check

_THREAD_POOL_MODES = ("pool-of-threads", "loaded-dynamically")


def checks(setup: Setup, evidence: Evidence) -> list[Check]:
    server = setup.server
    return [
        *(_allocator_found if server.running else _process)(server, evidence),
        *_engines(server.engine, setup.dataset.schemas, evidence),
        # Some client libraries take TLS wherever it is offered, and only the lab's own servers offer none.
        *([_tls(setup.client.tls, evidence)] if setup.client.tls or not server.running else []),
        *options.checks(server.expected, evidence),
    ]


def of_instance(instance: Instance, evidence: Evidence) -> list[Check]:
    """For a server that runs no workload of the lab's."""
    return [*_process(instance, evidence), *options.checks(instance.expected, evidence)]


def _process(instance: Instance, evidence: Evidence) -> list[Check]:
    return [
        *of_process(instance.allocator, instance.large_pages, instance.cpus, evidence),
        _thread_pool(instance.thread_pool, evidence),
    ]


def _allocator_found(instance: Instance, evidence: Evidence) -> list[Check]:
    """Of a running server, whose library may be any file of its family."""
    asked = instance.allocator["library"]
    if evidence.get("lacks_process"):
        return [check("allocator", asked, "unknown", asked == AS_FOUND, "the lab cannot read the process")]
    got = " and ".join(evidence["allocators"].values()) or "glibc"
    found = check("allocator", asked, got, asked in (AS_FOUND, got))
    return [found, *_environment(instance.allocator["env"], evidence)]


def of_process(
    allocator: Allocator, large_pages: bool, cpus: list[int] | None, evidence: Evidence
) -> list[Check]:
    return [
        _allocator(allocator, evidence),
        *_environment(allocator["env"], evidence),
        _large_pages(large_pages, evidence),
        *_affinity(cpus, evidence),
    ]


def mismatches(all_checks: list[Check]) -> str:
    """Why the measurement is invalid; empty if it is not."""
    return "; ".join(
        f"{each['subject']}: asked for {each['asked']}, got {each['got']}"
        + (f" ({each['note']})" if each["note"] else "")
        for each in all_checks
        if not each["holds"]
    )


def allocator_loaded(evidence: Evidence) -> str:
    return " and ".join(evidence["allocators"]) or "glibc"


def _allocator(asked: Allocator, evidence: Evidence) -> Check:
    # By file: the libraries mapped in mysqld that define malloc, with the family of each.
    mapped, library, path = evidence["allocators"], asked["library"], asked["path"]
    holds = mapped == ({path: library} if path else {})
    if path in evidence.get("replaced", ()):
        holds, note = False, "the file was replaced while mysqld ran, as a package update does"
    elif holds or not path:
        note = ""
    elif path in mapped:
        note = "another allocator is there too" if len(mapped) > 1 else f"that file is {mapped[path]}"
    else:
        note = server_words.find(evidence["complaints"], server_words.PRELOAD_FAILURE) or (
            "the file is mapped, but is no allocator"
            if evidence["preload_mapped"]
            else "the file is not mapped"
        )
    return check(
        "allocator", f"{library} from {path}" if path else library, allocator_loaded(evidence), holds, note
    )


def _environment(asked: dict[str, str], evidence: Evidence) -> Iterator[Check]:
    rejection = server_words.find(evidence["complaints"], server_words.ALLOCATOR_REJECTION)
    for name, value in asked.items():
        got = evidence["environment"].get(name)
        rejected = bool(rejection) and "MALLOC" in name
        yield check(
            f"environment {name}",
            value,
            "a rejection" if rejected else "nothing" if got is None else got,
            got == value and not rejected,
            rejection if rejected else "",
        )


def _large_pages(asked: bool, evidence: Evidence) -> Check:
    variables, touched = evidence["variables"], evidence["huge_bytes_touched"]
    if not asked:
        on = variables.get("large_pages") == "ON"
        return check("large pages", "off", "on" if on else "off", not on)
    pool = int(variables["innodb_buffer_pool_size"])
    # Smaller mappings are not the pool: MariaDB puts its other caches in large pages first.
    chunk = int(variables.get("innodb_buffer_pool_chunk_size", 0)) or pool
    backed = sum(size for size in evidence["huge_mappings"] if size >= chunk)
    fallback = server_words.find(evidence["complaints"], server_words.LARGE_PAGE_FALLBACK)
    holds = backed >= pool and touched > 0 and not fallback
    got = f"{backed >> 20} MiB mapped for the pool, {touched >> 20} MiB touched in all"
    return check("large pages", f"the {pool >> 20} MiB pool", got, holds, fallback)


def _thread_pool(asked: bool, evidence: Evidence) -> Check:
    mode, threads = evidence["variables"]["thread_handling"], evidence["thread_pool_threads"]
    # Oracle's pool has no status counter.
    active = mode in _THREAD_POOL_MODES and threads != 0
    got = f"{mode}, {threads} threads" if threads else mode
    return check("thread pool", "on" if asked else "off", got, active == asked)


def _cpu_list(cpus: list[int]) -> str:
    return ",".join(map(str, cpus))


def _affinity(asked: list[int] | None, evidence: Evidence) -> Iterator[Check]:
    if asked:
        # A server may pin some threads more narrowly, but none may leave the set.
        got = evidence["cpus"]
        yield check("CPU affinity", _cpu_list(asked), _cpu_list(got), sorted(asked) == got)


def _engines(asked: str, schemas: list[Schema], evidence: Evidence) -> Iterator[Check]:
    """The lab's own tables must all have the engine. A user's schema may mix others in."""
    if not evidence["engines"]:
        yield check("table engine", asked, "no tables", False)
    for schema in schemas:
        tables = Counter(
            str(engine).lower() for table, engine in evidence["engines"].items() if schema.has_table(table)
        )
        if schema.dump and tables and asked == "innodb" and not tables.keys() & {"innodb", "rocksdb"}:
            yield check("table engine", "as in the dump", ", ".join(sorted(tables)), True)
        elif len(tables) == 1:
            yield check("table engine", asked, next(iter(tables)), asked in tables)
        elif tables:
            got = ", ".join(f"{engine} in {count}" for engine, count in sorted(tables.items()))
            yield check("table engine", asked, f"{got} of the tables", asked in tables and not schema.rows)


def _tls(asked: bool, evidence: Evidence) -> Check:
    cipher = evidence["tls_cipher"]
    return check("TLS", "on" if asked else "off", cipher or "off", bool(cipher) == asked)
