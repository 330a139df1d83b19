"""The checks that a measurement must pass, from a job and the evidence that the runner took."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypedDict

from ..lab import Json
from ..option_names import is_negated, variable_name
from . import option_values

_RENAMED = {"transaction_isolation": "tx_isolation", "transaction_read_only": "tx_read_only"}
_THREAD_POOL_MODES = ("pool-of-threads", "loaded-dynamically")


class Check(TypedDict):
    subject: str
    asked: str
    got: str
    holds: bool
    note: str


def _check(subject: str, asked: object, got: object, holds: bool, note: str = "") -> Check:
    return {"subject": subject, "asked": str(asked), "got": str(got), "holds": holds, "note": note}


def checks(job: Json, evidence: Json) -> list[Check]:
    server = job["server"]
    return [
        _allocator(server["allocator"], evidence),
        *_environment(server["allocator"]["env"], evidence),
        _large_pages(server["large_pages"], evidence),
        _thread_pool(server["thread_pool"], evidence),
        *_affinity(server["cpus"], evidence),
        _engine(server["engine"], evidence),
        _tls(job["client"]["tls"], evidence),
        *(_option(option, evidence) for option in server["expected"]),
    ]


def mismatches(all_checks: list[Check]) -> str:
    """Why the measurement is invalid; empty if it is not."""
    return "; ".join(
        f"{check['subject']}: asked for {check['asked']}, got {check['got']}"
        + (f" ({check['note']})" if check["note"] else "")
        for check in all_checks
        if not check["holds"]
    )


def allocator_loaded(evidence: Json) -> str:
    return " and ".join(evidence["allocators"]) or "glibc"


def _complaint(evidence: Json, pattern: str) -> str:
    return next((line for line in evidence["complaints"] if re.search(pattern, line)), "")


def _allocator(asked: Json, evidence: Json) -> Check:
    # By file: the libraries mapped in mysqld that define malloc, with the family of each.
    mapped, library, path = evidence["allocators"], asked["library"], asked["path"]
    holds = mapped == ({path: library} if path else {})
    if holds or not path:
        note = ""
    elif path in mapped:
        note = "another allocator is there too" if len(mapped) > 1 else f"that file is {mapped[path]}"
    else:
        note = _complaint(evidence, r"ld\.so") or (
            "the file is mapped, but is no allocator"
            if evidence["preload_mapped"]
            else "the file is not mapped"
        )
    return _check(
        "allocator", f"{library} from {path}" if path else library, allocator_loaded(evidence), holds, note
    )


def _environment(asked: dict[str, str], evidence: Json) -> Iterator[Check]:
    rejection = _complaint(evidence, r"<jemalloc>|mimalloc: warning")
    for name, value in asked.items():
        got = evidence["environment"].get(name)
        rejected = bool(rejection) and "MALLOC" in name
        yield _check(
            f"environment {name}",
            value,
            "a rejection" if rejected else "nothing" if got is None else got,
            got == value and not rejected,
            rejection if rejected else "",
        )


def _large_pages(asked: bool, evidence: Json) -> Check:
    variables, touched = evidence["variables"], evidence["huge_bytes_touched"]
    if not asked:
        on = variables.get("large_pages") == "ON"
        return _check("large pages", "off", "on" if on else "off", not on)
    pool = int(variables["innodb_buffer_pool_size"])
    # Smaller mappings are not the pool: MariaDB puts its other caches in large pages first.
    chunk = int(variables.get("innodb_buffer_pool_chunk_size", 0)) or pool
    backed = sum(size for size in evidence["huge_mappings"] if size >= chunk)
    fallback = _complaint(evidence, r"conventional memory|large_page|HugeTLB")
    holds = backed >= pool and touched > 0 and not fallback
    got = f"{backed >> 20} MiB mapped for the pool, {touched >> 20} MiB touched in all"
    return _check("large pages", f"the {pool >> 20} MiB pool", got, holds, fallback)


def _thread_pool(asked: bool, evidence: Json) -> Check:
    mode, threads = evidence["variables"]["thread_handling"], evidence["thread_pool_threads"]
    # Oracle's pool has no status counter.
    active = mode in _THREAD_POOL_MODES and threads != 0
    got = f"{mode}, {threads} threads" if threads else mode
    return _check("thread pool", "on" if asked else "off", got, active == asked)


def _cpu_list(cpus: list[int]) -> str:
    return ",".join(map(str, cpus))


def _affinity(asked: list[int] | None, evidence: Json) -> Iterator[Check]:
    if asked:
        # A server may pin some threads more narrowly, but none may leave the set.
        got = evidence["cpus"]
        yield _check("CPU affinity", _cpu_list(asked), _cpu_list(got), sorted(asked) == got)


def _engine(asked: str, evidence: Json) -> Check:
    engines = sorted({str(engine).lower() for engine in evidence["engines"].values()})
    return _check("table engine", asked, ", ".join(engines) or "no tables", engines == [asked])


def _tls(asked: bool, evidence: Json) -> Check:
    cipher = evidence["tls_cipher"]
    return _check("TLS", "on" if asked else "off", cipher or "off", bool(cipher) == asked)


def variables_for(option: str) -> list[str]:
    """The variables that may show an option's value, the likeliest first."""
    base = variable_name(option)
    return [re.sub("^loose_", "", option), base, _RENAMED.get(base, base)]


def _option(option: Json, evidence: Json) -> Check:
    name, asked, variables = option["name"], option["value"], evidence["variables"]
    shown = "ON" if asked is None else asked
    variable = next((candidate for candidate in variables_for(name) if candidate in variables), None)
    if variable is None:
        complaint = _complaint(
            evidence, "'(loose[-_])?" + re.sub("^loose_", "", name).replace("_", "[-_]") + "['=]"
        )
        if option["listed_in_help"] and not complaint:
            return _check(name, shown, "accepted", True, "a start-up option, with no variable to read back")
        return _check(name, shown, "no such variable", False, complaint)
    got = variables[variable]
    if option["least"] is not None:
        return _check(
            name, f"at least {option['least']}", got, int(got) >= option["least"], "sized by the lab"
        )
    if is_negated(name) and not is_negated(variable):
        asked = "ON" if shown.upper() in ("OFF", "0") else "OFF"
        return _check(variable, asked, got, option_values.compare(variable, asked, variables)[0])
    if asked is None:
        return _check(name, shown, got, got.upper() not in ("OFF", "NO", "0", ""))
    holds, note = option_values.compare(variable, asked, variables)
    return _check(name, asked, got, holds, note if holds else "")
