"""Turns one cell's raw files into a measurement."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from benchlab.core.errors import plain
from benchlab.core.masking import masked_lines
from benchlab.host.proof.check import Check
from benchlab.host.proof.checks import allocator_loaded, checks, mismatches
from benchlab.host.records.evidence import Answers, CellResult, Evidence, SlicedRun, StatementResult, Trial
from benchlab.host.records.job import CellJob, Start
from benchlab.host.records.samples import Samples
from benchlab.host.runner.capacity.trial import at_rate
from benchlab.matrix.axes import POOL_OPTIONS
from benchlab.results.figures import capacity, contention, profile, slices, statements, steady_state, tpcc
from benchlab.results.figures.deprecations import read_deprecations
from benchlab.results.figures.resources import Usage, at_full_pool, pool_misses, rows_changed
from benchlab.results.model import Details, Measurement, MeasurementWarning, Replayed, Series, Sliced, Status
from benchlab.results.raw_files import DamagedFileError, load, load_or_empty, load_start
from benchlab.results.sysbench import log_warnings
from benchlab.results.sysbench.sysbench_log import SysbenchRun, parse_runs
from benchlab.results.warnings import accounting, load_host, warnings

_LEAST_SHARE_OF_PLAN = 0.95


def _last_run(folder: Path) -> SysbenchRun | None:
    log = folder / "sysbench.log"
    runs = parse_runs(log.read_text(encoding="utf-8", errors="replace")) if log.exists() else []
    return runs[-1] if runs else None


@dataclass(frozen=True)
class _Files(Details):
    """Damage here costs a chart, not a figure; the reader has named the file already."""

    folder: Path
    is_sliced: bool = False
    sliced: SlicedRun | None = None
    answers_file: Path | None = None

    def series(self) -> dict[str, Series]:
        # A run that broke off has no record of how many servers shared its time.
        run = None if self.is_sliced and not self.sliced else _last_run(self.folder)
        memory = load_or_empty(Samples, self.folder / "samples.json").get("memory", [])
        intervals = (slices.intervals(run, self.sliced) if self.sliced else run.intervals) if run else []
        servers = self.sliced["servers"] if self.sliced else 1
        series = {
            "tps": [(each.t, each.tps) for each in intervals],
            "qps": [(each.t, each.qps) for each in intervals],
            "latency_ms": [(each.t, each.latency_ms) for each in intervals if each.latency_ms is not None],
            "rss_bytes": [(row[0] / servers, row[1]) for row in memory],
            "vsz_bytes": [(row[0] / servers, row[2]) for row in memory],
            **steady_state.read_backlog(self.folder),
        }
        return {name: points for name, points in series.items() if points}

    def mutex_waits(self) -> dict[str, Series]:
        file = self.folder / "mutex_waits.jsonl"
        return contention.read_mutex_waits(file) if file.exists() else {}

    def trials(self) -> list[Trial]:
        return load_or_empty(CellResult, self.folder / "result.json").get("trials", [])

    def folded_stacks(self) -> dict[str, int]:
        file = self.folder / "stacks.folded"
        return profile.read_folded(file) if file.exists() else {}

    def top_symbols(self) -> list[tuple[str, float]]:
        return profile.top_symbols(self.folded_stacks())

    def proof(self) -> list[Check]:
        return Proofs(load_start(self.folder.parents[1])).of(load(CellResult, self.folder / "result.json"))

    def status_changes(self) -> dict[str, int]:
        return load_or_empty(CellResult, self.folder / "result.json").get("status_changes", {})

    def server_variables(self) -> dict[str, str]:
        return load_or_empty(dict[str, str], self.folder.parents[1] / "variables.json")

    def statements(self) -> dict[str, StatementResult]:
        found = load_or_empty(dict[str, StatementResult], self.folder / "statements.json")
        for shape, examined in answers["examined"].items() if (answers := self.answers()) else ():
            if shape in found:
                found[shape].update({"rows": examined["rows"], "plans": examined["plans"]})
        return found

    def answers(self) -> Answers | None:
        return (
            _answers(self.answers_file, self.answers_file.stat().st_mtime_ns) if self.answers_file else None
        )

    def deprecations(self) -> list[str]:
        return read_deprecations(self.folder.parents[1] / "error.log")

    def start(self) -> Start:
        return load_start(self.folder.parents[1])

    def my_cnf(self) -> str:
        file = self.folder.parents[1] / "my.cnf"
        return masked_lines(file.read_text(encoding="utf-8", errors="replace")) if file.exists() else ""


@lru_cache(maxsize=16)
def _answers(file: Path, _version: int) -> Answers:
    return load(Answers, file)


def with_answers_of(holder: Measurement, m: Measurement) -> Measurement:
    assert isinstance(holder.details, _Files) and isinstance(m.details, _Files)
    return replace(m, details=replace(m.details, answers_file=holder.details.answers_file))


class Proofs:
    """For one start, whose cells mostly have the same evidence."""

    def __init__(self, start: Start) -> None:
        self._start = start
        self._evidence: Evidence | None = None
        self._checks: list[Check] = []

    def of(self, result: CellResult) -> list[Check]:
        """The proof after measuring; or the one before, if that is all there is."""
        evidence = result.get("after") or result.get("before")
        if evidence != self._evidence:
            self._checks = checks(self._start, evidence) if evidence else []
            self._evidence = evidence
        return self._checks


def judge(host: str, start: Start, cell: CellJob, folder: Path, proofs: Proofs | None = None) -> Measurement:
    result = load(CellResult, folder / "result.json")
    cell = at_rate(cell, result["at_rate"]) if "at_rate" in result else cell
    evidence = result.get("after") or result.get("before")
    usage = (
        Usage(load(Samples, folder / "samples.json"))
        if ("after" in result and not result["after"].get("lacks_process"))
        or (folder / "samples.json").exists()
        else None
    )
    metrics = usage.memory_metrics() if usage else {}
    proof = (proofs or Proofs(start)).of(result)
    status, reason, run = _status(cell, result, proof, folder)
    found: list[MeasurementWarning] = []
    sliced = result.get("slices")
    if status is Status.OK and run:
        pool = int(result["after"]["variables"][POOL_OPTIONS[start.server.engine]])
        stacks = _Files(folder).folded_stacks() if cell.profile else {}
        own = slices.in_own_time(run, sliced) if sliced else run
        metrics |= own.metrics | _allocator_share(start, stacks) | {"buffer_pool_bytes": pool}
        if usage:
            metrics |= usage.server_cpu_per_query(run) if sliced else usage.per_query_metrics(run)
            metrics |= {"rss_per_pool": metrics["rss_peak_bytes"] / pool}
            metrics |= at_full_pool(metrics["rss_peak_bytes"], pool, result)
        metrics |= pool_misses(start.server.engine, result["status_changes"])
        metrics |= {"data_bytes": result["data_bytes"]} if "data_bytes" in result else {}
        metrics |= rows_changed(result["after"], result["status_changes"])
        if tpcc.is_built_in(cell):
            metrics |= tpcc.Counts.read(folder / "sysbench.log").metrics(run)
        client_cpus = len(start.client.cpus or ()) or start.host_cpus
        threads, seconds = int(cell.axes["threads"]), cell.run.seconds
        found += log_warnings.of_run(own, 0 if sliced else seconds)
        if sliced:
            found = [warning for warning in found if warning.kind != "percentile"]
            found += slices.warnings(sliced, metrics)
        is_own_flat_out = bool(cell.meaning and seconds and not run.rate)
        own_statements = result.get("own_sql", {}).get("own_statements", 0)
        found += accounting.warnings(run, result["status_changes"], threads, is_own_flat_out, own_statements)
        if cell.statement_file:
            # A log's load rises and falls as production's did.
            unsuited = (
                *statements.OWN_KINDS,
                *(("stall", "climbing", "falling") if cell.replay and cell.rate else ()),
            )
            found = [warning for warning in found if warning.kind not in (*unsuited, "summary disagrees")]
            found += statements.warnings(statements.read_statements(folder), run, cell, result)
        if start.server.running:
            found = [warning for warning in found if warning.kind != "other sql"]
            if others := accounting.other_clients(run, result["status_changes"], threads, own_statements):
                found.append(others)
                # The server counts their rows too.
                metrics.pop("rows_changed", None)
        if usage:
            found += warnings.of_host(usage, threads, client_cpus, start.host_cpus, sliced)
        elif "client_cpu" in result:
            used, within = result["client_cpu"]
            found += warnings.of_client(used, within, min(threads, client_cpus))
        if "load_host" in result:
            metrics |= load_host.metrics(result["link"])
            found += load_host.warnings(result, run, start.client.cpus)
        found += [*warnings.of_runner(result), *warnings.of_proof(proof), *warnings.of_profile(stacks)]
        found += warnings.of_redo(run, result)
        found += warnings.of_engines(start.server.engine, result["after"]["engines"])
        if cell.axes["workload"] == "delete" and not cell.meaning:
            found += warnings.of_deletes(run, result["status_changes"])
        if usage and not sliced:
            metrics |= steady_state.rss_growth(usage.samples["memory"])
        if not sliced and not (cell.replay and cell.rate):
            metrics |= steady_state.tail_metrics(run)
        found += steady_state.warnings(steady_state.read_backlog(folder) if cell.writes else {}, result)
        metrics |= capacity.metrics(cell, metrics, found)
        found += list(capacity.warnings(cell, found))
    answers_file = folder / "answers.json"
    details = _Files(folder, bool(start.slices), sliced, answers_file if answers_file.exists() else None)
    return Measurement(
        host=host,
        round=start.round,
        cell={**start.axes, **cell.axes},
        status=status,
        reason=plain(reason),
        implied=start.implied,
        meaning=start.meaning | cell.meaning if cell.meaning else start.meaning,
        metrics={**metrics, "lab_seconds": result.get("took_seconds", 0) / _servers(result)},
        notes=_notes(start, result, evidence),
        warnings=tuple(found),
        began=result.get("began"),
        retake=result.get("retake", False),
        earlier_writes=_earlier_writes(start, cell, result),
        memory_by_node={int(node): size for node, size in result.get("memory_by_node", {}).items()},
        details=details,
        sliced=_sliced(start, cell),
        has_answers=details.answers() is not None,
        mean_rate=0 if cell.capacity else cell.rate,
        replayed=_replayed(cell, result),
        migrated=result.get("migrated"),
        life=result.get("life"),
    )


def _replayed(cell: CellJob, result: CellResult) -> Replayed | None:
    first = cell.warmup.events if cell.warmup else 0
    part = range(first, first + cell.run.events)
    return Replayed(part, cell.replay.has_snapshot, result.get("own_sql", {})) if cell.replay else None


def _servers(result: CellResult) -> int:
    return result["slices"]["servers"] if "slices" in result else 1


def _sliced(start: Start, cell: CellJob) -> Sliced | None:
    if not (part := start.slices):
        return None
    return Sliced(part.job, start.id, part.baseline if cell.folder in part.baseline_cells else None)


def _earlier_writes(start: Start, cell: CellJob, result: CellResult) -> tuple[tuple[str, ...], ...]:
    """Where the runner did not record them, they follow from the cells before it in the attempt."""
    if "earlier_writes" in result:
        return tuple(map(tuple, result["earlier_writes"]))
    writers: list[tuple[str, ...]] = []
    for earlier in takewhile(lambda other: other.folder != cell.folder, start.cells):
        if earlier.changes_row_count:
            writers.clear()
        elif earlier.writes:
            writers.append(tuple(earlier.as_writer))
    return tuple(writers)


def _status(
    cell: CellJob, result: CellResult, proof: list[Check], folder: Path
) -> tuple[Status, str, SysbenchRun | None]:
    if "status" in result:
        return Status(result["status"]), result["reason"], None
    if mismatch := mismatches(proof):
        return Status.INVALID, mismatch, None
    if "before" in result and "after" not in result:
        return Status.INVALID, "an earlier release wrongly refused this server; use --retry-failed", None
    log = folder / "sysbench.log"
    if not log.exists() or log.stat().st_size < result["log_bytes"]:
        raise DamagedFileError(log, "it is missing or cut short")
    run = _last_run(folder)
    # A file system that loses a file's blocks fills them with zeros.
    if (not run or run.failure) and b"\0" in log.read_bytes():
        raise DamagedFileError(log, "it holds zero bytes in place of text")
    if not run:
        last_lines = log.read_text(encoding="utf-8", errors="replace").split("\n")[-4:]
        said = " | ".join(last_lines).strip(" |")[:400]
        return Status.FAILED, f"sysbench printed no summary: {said or 'nothing at all'}", None
    if cell.statement_file and (
        words := statements.contradiction(statements.read_statements(folder), run, cell)
    ):
        return Status.INVALID, words, None
    if run.failure:
        return Status.FAILED, run.failure, None
    if unlike := _unlike_the_plan(run, cell, _servers(result)) or accounting.contradiction(
        run, result["status_changes"]
    ):
        return Status.INVALID, unlike, None
    if left := result.get("threads_ended_early"):
        return Status.INVALID, f"{left} of sysbench's {run.threads} threads ended before the run did", None
    if "slices" in result and (unlike := slices.contradiction(run, result["slices"])):
        return Status.INVALID, unlike, None
    if tpcc.is_built_in(cell) and (miscounted := tpcc.Counts.read(log).contradiction(run)):
        return Status.INVALID, miscounted, None
    return Status.OK, "", run


def _unlike_the_plan(run: SysbenchRun, cell: CellJob, servers: int) -> str | None:
    """A script can end its run early, and sysbench then prints an ordinary summary."""
    threads, seconds, events = int(cell.axes["threads"]), cell.run.seconds * servers, cell.run.events
    if run.threads != threads:
        return f"sysbench ran {run.threads} threads, not {threads}"
    option = "own-rate" if any(each.startswith("--own-rate=") for each in cell.run.arguments) else "rate"
    if f"--{option}={run.rate}" not in cell.run.arguments:
        return f"sysbench ran with --rate={run.rate}, which was not asked for"
    if (run.seconds or 0) < _LEAST_SHARE_OF_PLAN * seconds:
        return f"sysbench ended after {run.seconds} s of the {seconds} s asked for"
    # The script of the user's SQL does not replace a transaction that failed.
    failed = run.metrics.get("ignored_errors", 0) if cell.statement_file else 0
    if (run.events or 0) + failed < _LEAST_SHARE_OF_PLAN * events:
        return f"sysbench ended after {run.events} of the {events} events asked for"
    return None


def _allocator_share(start: Start, stacks: dict[str, int]) -> dict[str, float]:
    share = profile.allocator_share(stacks, start.server.allocator["path"]) if stacks else None
    return {} if share is None else {"allocator_cpu_share": share}


def _notes(start: Start, result: CellResult, evidence: Evidence | None) -> dict[str, str]:
    notes = {
        "server_version": evidence["variables"]["version"] if evidence else start.server.build["version"],
        "sysbench_version": start.client.version,
        "distribution": start.meaning["dataset.distribution"],
        "thp": result.get("thp"),
        "load_host": start.client.load_host.name if start.client.load_host else None,
        "interleave": "slices" if start.slices else "starts",
        "generator": "the lab's own" if "own_sql" in result else "sysbench",
        "server_sha256": start.server.build["sha256"],
        "allocator_sha256": start.server.allocator["sha256"],
    }
    if evidence:
        is_socket = any(each.startswith("--mysql-socket=") for each in start.client.arguments)
        way = "a socket" if is_socket else "TCP"
        notes["connection"] = f"{way} with TLS" if evidence["tls_cipher"] else way
        allocator = start.server.allocator
        loaded = None if evidence.get("lacks_process") else allocator_loaded(evidence)
        notes |= {"allocator_loaded": loaded, "tls_cipher": evidence["tls_cipher"]}
        if loaded == (allocator["path"] or "glibc"):
            notes["allocator_version"] = allocator.get("version")
    return {name: note for name, note in notes.items() if note}
