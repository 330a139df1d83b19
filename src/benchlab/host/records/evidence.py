"""What the runner records of one measurement, in result.json. The control node judges it."""

from __future__ import annotations

from typing import TypedDict


class Life(TypedDict):
    """Of a server that the lab did not start."""

    server: str  # a digest of what tells it from others
    started: int  # seconds since the epoch, on its own clock


class Plugin(TypedDict):
    status: str
    library: str | None


class _SinceSecondRelease(TypedDict, total=False):
    replaced: list[str]  # mapped files that have since been deleted
    plugins: dict[str, Plugin]
    instruments: dict[str, list[int]]
    consumers: dict[str, str]
    lacks_process: bool  # so all that /proc would tell is empty


class Evidence(_SinceSecondRelease):
    """What was read back from a running server."""

    allocators: dict[str, str]  # the family of each mapped file that defines malloc
    preload_mapped: bool
    environment: dict[str, str]
    complaints: list[str]  # lines of the error log
    huge_bytes_touched: int
    huge_mappings: list[int]
    thread_pool_threads: int | None
    cpus: list[int]
    engines: dict[str, str]  # by schema.table
    tls_cipher: str
    variables: dict[str, str]


class Settled(TypedDict):
    settled: bool
    seconds: float
    waiting_for: str | None


class _SinceTheReplay(TypedDict, total=False):
    lock_errors: int  # of the errors, deadlocks and timeouts
    writes: int  # the calls of an INSERT, UPDATE, DELETE or REPLACE
    changing: int  # those that changed a row
    rows_changed: int
    # The share that changed a row, among its first calls since the restore and among its last.
    at_first: float
    lately: float


class StatementResult(_SinceTheReplay):
    """In statements.json, by the statement's shape."""

    calls: int  # that succeeded
    seconds: float  # of those calls
    errors: int
    error: str  # the first
    # Of each example that there was time for, in an order that is the same for every variant.
    # An earlier release stored them here, and this one does in answers.json.
    rows: list[int]
    plans: list[str]  # empty where there is none


class OwnSqlTotals(TypedDict, total=False):
    own_statements: float  # that the lab sent beside the user's
    # The others are of a replay.
    retried: float  # transactions, after a deadlock
    held_back: float  # transactions that waited for another session's
    seconds_behind: float  # when the last one began


class Digests(TypedDict):
    """Of one result. They are keyed, so they tell nothing of its values."""

    rows: int
    in_order: str
    in_any_order: str
    columns: list[str]  # each in any order
    orders: list[str]  # each column in its order, if there are several rows
    names: list[str]


class Answer(TypedDict, total=False):
    number: int  # of the statement, among those of all examples
    shape: str
    after_writes: int  # the examples that wrote before it
    error: str
    changed: int  # rows
    found: int  # as FOUND_ROWS() gives it
    warnings: list[int]
    result: Digests
    without_ties: Digests
    may_have_ties: bool
    is_ordered: bool
    random_columns: list[int]
    is_random: bool
    is_of_the_end: bool


class Examined(TypedDict):
    rows: list[int]
    plans: list[str]


class Answers(TypedDict):
    """answers.json. The first cell of a workload has it, in one round of each variant."""

    questions: str  # a digest of the examples
    data: str  # tells its load from others, if each load gives other rows
    rows_file: str  # on the host
    seconds: float
    passes: list[list[Answer]]
    examined: dict[str, Examined]  # by shape
    unasked: list[str]  # shapes that there was no time for


class Migrated(TypedDict):
    file: str
    seconds: float
    bytes_before: int
    bytes_after: int


class NetworkTraffic(TypedDict):
    """Of one host during a run: its interface towards the other host, and all its TCP."""

    megabits: int  # the interface's speed; 0 if it does not say
    sent_bytes: int
    received_bytes: int
    segments: int
    retransmitted: int


class LoadHostUsage(TypedDict):
    """What a run cost the load host. CPU times are in seconds."""

    seconds: float
    cpus: int
    client_cpu: list[float]  # user and system
    host_cpu: dict[str, float]
    swapped_bytes: int
    traffic: NetworkTraffic


class Link(TypedDict):
    """As the server's host saw it during a run."""

    round_trip_seconds: float | None
    longest_silence_seconds: float  # of the agent, which speaks each second
    traffic: NetworkTraffic


class Awake(TypedDict):
    """Sums over the threads of a load that kept to its slices."""

    threads: int
    seconds: float
    late_seconds: float  # of those, after a slice had ended
    pauses: int


class SlicedRun(TypedDict):
    servers: int  # that took turns
    slice_seconds: float
    awake: Awake
    others_cpu: float  # user seconds of the other servers and their loads
    wrote: bool


class WarmedUp(TypedDict):
    seconds: int
    is_level: bool


class Trial(TypedDict):
    rate: int  # 0 is full speed
    tps: float
    latencies: dict[str, float]  # by export column
    kept_up: bool
    holds: bool  # it kept within the limits too


class CellResult(TypedDict, total=False):
    """It holds what came before a failure, so any key may be absent."""

    status: str  # only for a failure that the runner saw itself
    reason: str
    retake: bool
    settled: Settled
    warmed_up: WarmedUp
    trials: list[Trial]
    at_rate: int  # of the last trial, whose files these are
    thp: str | None
    before: Evidence
    after: Evidence
    status_changes: dict[str, int]
    pool_unfilled_bytes: int
    threads_ended_early: int
    own_sql: OwnSqlTotals
    migrated: Migrated
    load_host: LoadHostUsage
    link: Link
    slices: SlicedRun
    log_bytes: int
    memory_by_node: dict[str, int]
    profile_problem: str
    not_collected: dict[str, str]  # why, by figure
    earlier_writes: list[list[str]]
    redo_bytes: int | None
    data_bytes: int  # of the files as they were loaded, less the redo log
    life: Life
    client_cpu: list[float]  # its seconds, and those of the run; only if there is no samples.json
    emptied_tables: list[str]
    began: float
    took_seconds: float
