"""Compares what sysbench counted with what the server counted, since a script can report anything."""

from collections.abc import Iterator, Mapping

from benchlab.results.model import MeasurementWarning
from benchlab.results.sysbench.sysbench_log import SysbenchRun

_LEAST_SHARE_SEEN = 0.95
_ALMOST_NO_QUERIES_PER_EVENT = 0.01
_FEW_QUERIES_PER_EVENT = 0.9
_MOST_UNCOUNTED_SHARE = 0.1
# Connecting, leaving and a script's thread_init; and the lab's own look at the mutexes and the backlog.
_UNCOUNTED_PER_THREAD, _UNCOUNTED_PER_SECOND = 100, 5
_LEAST_BUSY_SHARE = 0.75
_OWN_PER_RUN, _OWN_PER_THREAD, _FEW_OTHERS = 20, 10, 0.01
OTHER_CLIENTS, FEW_OTHER_CLIENTS = "other clients", "few other clients"


def _is_bulk_insert(run: SysbenchRun, counted: Mapping[str, int]) -> bool:
    """Its events are rows. A temporary table's rows count in Handler_write too."""
    inserts = sum(counted.get(name, 0) for name in ("Com_insert", "Com_replace"))
    return inserts > 0 and counted.get("Handler_write", 0) >= (run.events or 0) / 2


def contradiction(run: SysbenchRun, counted: Mapping[str, int]) -> str | None:
    """Why the run's rates are not the server's, if they are not."""
    events, queries, seen = run.events or 0, run.queries or 0, counted.get("Queries", 0)
    if seen < _LEAST_SHARE_SEEN * queries:
        return f"sysbench counted {queries:,} queries, but the server got {seen:,}"
    if queries < _ALMOST_NO_QUERIES_PER_EVENT * events and not _is_bulk_insert(run, counted):
        return f"the script sent almost no SQL: {queries:,} queries in {events:,} events"
    return None


def other_clients(
    run: SysbenchRun, counted: Mapping[str, int], threads: int, own_statements: float
) -> MeasurementWarning | None:
    """Of a running server. Preparing a statement is no question, so the lab's own are few."""
    own = (run.queries or 0) + run.metrics.get("ignored_errors", 0) + own_statements
    others = min(counted.get("Questions", 0), counted.get("Queries", 0)) - own
    if others <= _OWN_PER_RUN + _OWN_PER_THREAD * threads + _UNCOUNTED_PER_SECOND * (run.seconds or 0):
        return None
    text = f"other clients sent about {others:,.0f} queries during the run, beside the lab's {own:,.0f}"
    return MeasurementWarning(OTHER_CLIENTS if others > _FEW_OTHERS * own else FEW_OTHER_CLIENTS, text)


def warnings(
    run: SysbenchRun, counted: Mapping[str, int], threads: int, is_flat_out: bool, own_statements: float = 0
) -> Iterator[MeasurementWarning]:
    """`is_flat_out`: every thread was to work for the whole run, with no rate and no count of events."""
    events, queries, seconds = run.events or 0, run.queries or 0, run.seconds or 0
    if queries < _FEW_QUERIES_PER_EVENT * events:
        yield MeasurementWarning(
            "bulk insert" if _is_bulk_insert(run, counted) else "little sql",
            f"the script sent {queries:,} queries in {events:,} events, so tps does not count transactions",
        )
    # Queries includes statements inside procedures, and Questions can count a leaving thread twice.
    seen = min(counted.get("Questions", 0), counted.get("Queries", 0))
    allowance = _UNCOUNTED_PER_THREAD * threads + _UNCOUNTED_PER_SECOND * seconds + own_statements
    if seen > queries * (1 + _MOST_UNCOUNTED_SHARE) + run.metrics.get("ignored_errors", 0) + allowance:
        yield MeasurementWarning(
            "other sql", f"the server got {seen:,} queries, but sysbench counted only {queries:,}"
        )
    if is_flat_out and run.thread_seconds and run.thread_seconds[0] < _LEAST_BUSY_SHARE * seconds:
        yield MeasurementWarning(
            "idle threads",
            f"the {threads} threads were busy for only {run.thread_seconds[0] / seconds:.0%} of the run",
        )
