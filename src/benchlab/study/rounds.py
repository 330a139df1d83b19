"""The steps of the benchmark loop."""

from dataclasses import dataclass, replace
from pathlib import Path

from benchlab.core.outcome import Outcome
from benchlab.core.plain_errors import plain
from benchlab.plan.client_axes import ClientAxes
from benchlab.plan.host import Host
from benchlab.plan.jobs import Jobs
from benchlab.results import fixed_rate
from benchlab.results.filing import file_archive
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Measurement, Status
from benchlab.results.reader import read_attempt, read_study
from benchlab.stats.schedule import starts_left
from benchlab.study.estimate import Estimate
from benchlab.study.events import Progress
from benchlab.study.opening import OpenStudy
from benchlab.study.parsed import Parsed
from benchlab.study.servers import Planned, for_roles


@dataclass(frozen=True)
class NextStart:
    round: int
    variant: int  # its position in the plan
    clients: list[ClientAxes]  # those that are left to measure
    progress: Progress


@dataclass(frozen=True)
class Round:
    starts: list[NextStart]


@dataclass(frozen=True)
class PlannedStart(Planned):
    starting: Progress


@dataclass(frozen=True)
class Filed:
    measured: list[str]


def round_starts(
    study: Parsed[OpenStudy], host: str, hosts: list[str], number: int, retry_failed: bool = False
) -> Outcome[Round]:
    plan = study.plan
    measurements = read_study(study.results.path).measurements
    left = [
        start for start in starts_left(plan, measurements, hosts, retry_failed, number) if start.host == host
    ]
    estimate = Estimate(plan, measurements)
    seconds = [estimate.start_seconds(start.variant) for start in left]
    positions = {variant.folder: position for position, variant in enumerate(plan.variants)}
    starts, seconds_left = [], sum(seconds)
    for index, start in enumerate(left):
        if start.round == number:
            progress = Progress(seconds[index], seconds_left, len(left) - index)
            starts.append(
                NextStart(number, positions[start.variant.folder], list(start.variant.clients), progress)
            )
            seconds_left -= seconds[index]
    return Outcome(Round(starts))


def start_job(study: Parsed[OpenStudy], host: Parsed[Host], start: NextStart) -> Outcome[PlannedStart]:
    variant = replace(study.plan.variants[start.variant], clients=tuple(start.clients))
    job = Jobs(study.plan, host, study.lease.id).start(variant, start.round)
    return Outcome(PlannedStart(**vars(for_roles(job)), starting=start.progress))


def file_results(folder: str, host: str, archive: str) -> Outcome[Filed]:
    attempts = file_archive(ResultsFolder(Path(folder)), host, Path(archive))
    problems: list[str] = []
    measurements = [m for attempt in attempts for m in read_attempt(host, attempt, problems)]
    return Outcome(Filed([_line(m) for m in measurements]), bool(attempts), problems)


def _line(m: Measurement) -> str:
    outcome = f"{m.metrics['qps']:,.0f} qps" if m.status is Status.OK else f"{m.status}: {plain(m.reason)}"
    if m.status is Status.OK and m.rate and (p95 := m.metrics.get("latency_p95_ms")):
        outcome = f"p95 {p95:,.2f} ms" + (", but the rate was not held" if fixed_rate.missed(m) else "")
    rate = f", rate {m.rate:,}" if m.rate else ""
    return f"{m.cell['workload']}, {m.cell['threads']} threads{rate}: {outcome}"
