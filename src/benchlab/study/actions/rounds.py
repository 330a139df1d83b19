"""The steps of the benchmark loop."""

import json
import math
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path

from benchlab.core.options import Options
from benchlab.core.outcome import Outcome
from benchlab.host.records.job import Job
from benchlab.host.runner.failures import WOULD_NOT_START
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.plan.client_axes import ClientAxes
from benchlab.plan.jobs.host import Host
from benchlab.plan.jobs.jobs import Jobs
from benchlab.plan.jobs.slices import SliceGroup, groups
from benchlab.plan.variants import CellKey, Plan, Variant, cell_key
from benchlab.results.filing import file_archive
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Measurement, Status
from benchlab.results.reader import read_attempt, read_study
from benchlab.stats.schedule.baselines import baselines, is_doomed
from benchlab.stats.schedule.schedule import starts_left
from benchlab.study.actions.opening import OpenStudy
from benchlab.study.ansible.events import Progress
from benchlab.study.ansible.parsed import Parsed
from benchlab.study.estimate import CostEstimate
from benchlab.study.progress_lines import progress_lines

# A trip to the host costs over 2 s, so short starts share one. Their results wait there for this long.
_SECONDS_PER_SHARED_JOB = 45


@dataclass(frozen=True)
class Member:
    round: int
    variant: int  # its position in the plan
    clients: list[ClientAxes]  # those that are left to measure
    answered: list[str]  # the workloads whose answers the results have


@dataclass(frozen=True)
class NextStart:
    """One job: a start, a few short ones, or those of the servers that are up together in slices."""

    members: list[Member]
    is_pair: bool
    progress: Progress


@dataclass(frozen=True)
class Round:
    starts: list[NextStart]


@dataclass(frozen=True)
class ServerConfig:
    """What my.cnf is made from."""

    options: Options
    malloc_lib: str | None


@dataclass(frozen=True)
class PlannedStart:
    title: str
    servers: list[ServerConfig]
    huge_pages: int
    job: str
    starting: Progress


@dataclass(frozen=True)
class Filed:
    measured: list[str]


def round_starts(
    study: Parsed[OpenStudy],
    host: str,
    hosts: list[str],
    number: int,
    retry_failed: bool = False,
    in_pairs: bool = False,
    deadline: float = 0,
) -> Outcome[Round]:
    """It has no starts if they would end after `deadline`, in seconds since the epoch."""
    plan = study.plan
    measurements = read_study(study.results.path).measurements
    earlier = [m for m in measurements if m.host == host and (m.round or 0) < number]
    if (refused := _never_started(plan, earlier)) and is_doomed(plan, refused):
        return Outcome(Round([]))
    rounds: dict[int, list[Variant]] = defaultdict(list)
    for start in starts_left(plan, measurements, hosts, retry_failed, number):
        if start.host == host:
            rounds[start.round].append(start.variant)
    estimate = CostEstimate(plan, measurements)
    left = [
        (n, group) for n, variants in rounds.items() for group in _jobs(plan, estimate, variants, in_pairs)
    ]
    answered: dict[CellKey, set[str]] = defaultdict(set)
    for m in measurements:
        if m.has_answers and m.status is Status.OK and (m.host == host or plan.matrix.hosts == "spread"):
            answered[cell_key({a: value for a, value in m.cell.items() if a not in CLIENT_AXES})].add(
                m.cell["workload"]
            )
    positions = {variant.folder: position for position, variant in enumerate(plan.variants)}
    seconds = [sum(map(estimate.start_seconds, group.variants)) for _, group in left]
    starts, seconds_left = [], sum(seconds)
    starts_to_go = sum(len(group.variants) for _, group in left)
    for index, (n, group) in enumerate(left):
        members = [
            Member(n, positions[each.folder], list(each.clients), sorted(answered[cell_key(each.axes)]))
            for each in group.variants
        ]
        progress = Progress(seconds[index], seconds_left, starts_to_go)
        starts.append(NextStart(members, group.is_pair, progress))
        seconds_left -= seconds[index]
        starts_to_go -= len(members)
    own = [start for start in starts if start.members[0].round == number]
    allowed = deadline - time.time() if deadline else math.inf
    if sum(start.progress.seconds for start in own) > allowed:
        return Outcome(Round([]))
    # The first round shows which variants start, and has their answers. A retry would be tried twice.
    if len(own) == 1 and earlier and not retry_failed and not plan.matrix.is_sliced:
        own = [_with_later_rounds(plan, starts, min(allowed, _SECONDS_PER_SHARED_JOB))]
    return Outcome(Round(own))


def _with_later_rounds(plan: Plan, starts: list[NextStart], seconds: float) -> NextStart:
    """Whole rounds join the first job while they fit, if no result can make them needless."""
    job = starts[0]
    for number, later in groupby(starts[1:], lambda start: start.members[0].round):
        following, *more = later
        members, longer = job.members + following.members, job.progress.seconds + following.progress.seconds
        may_share = not more and _may_share([plan.variants[each.variant] for each in members])
        if not may_share or number > plan.matrix.rounds.min or longer > seconds:
            break
        job = replace(job, members=members, progress=replace(job.progress, seconds=longer))
    return job


def _never_started(plan: Plan, measurements: list[Measurement]) -> set[str]:
    """The folders of the variants whose options mysqld has refused at every start."""
    folders = {cell_key(cell): variant.folder for variant in plan.variants for cell in variant.cells}
    refusals: dict[str, list[bool]] = defaultdict(list)
    for m in (m for m in measurements if cell_key(m.cell) in folders):
        refusals[folders[cell_key(m.cell)]].append(m.reason.startswith(WOULD_NOT_START))
    return {folder for folder, each in refusals.items() if all(each)}


def _jobs(plan: Plan, estimate: CostEstimate, variants: list[Variant], in_pairs: bool) -> list[SliceGroup]:
    """Of one round. Variants take turns on one data set before they go on to the next."""
    data_sets = estimate.data_sets
    parts: dict[tuple[str, ...], list[Variant]] = defaultdict(list)
    for part in (part for variant in variants for part in data_sets.parts(variant)):
        parts[data_sets.group_of(part)].append(part)
    if plan.matrix.is_sliced:
        compared = baselines(plan)
        return [group for some in parts.values() for group in groups(some, compared, in_pairs)]
    return [SliceGroup(job) for some in parts.values() for job in _shared(some, estimate)]


def _shared(variants: list[Variant], estimate: CostEstimate) -> list[list[Variant]]:
    jobs: list[list[Variant]] = []
    for variant in variants:
        longer = [*jobs[-1], variant] if jobs else []
        is_short = 0 < sum(map(estimate.start_seconds, longer)) <= _SECONDS_PER_SHARED_JOB
        if is_short and _may_share(longer):
            jobs[-1] = longer
        else:
            jobs.append([variant])
    return jobs


def _may_share(variants: list[Variant]) -> bool:
    """Huge pages are reserved for a whole job, and would take memory from the other starts."""
    return not any(each.labels["large_pages"] == "true" for each in variants)


def start_job(study: Parsed[OpenStudy], host: Parsed[Host], start: NextStart) -> Outcome[PlannedStart]:
    plan = study.plan
    answered = {plan.variants[each.variant].folder: each.answered for each in start.members}
    jobs = Jobs(plan, host, study.lock.id, answered)
    variants = [replace(plan.variants[each.variant], clients=tuple(each.clients)) for each in start.members]
    numbers = [each.round for each in start.members]
    if plan.matrix.is_sliced:
        starts = jobs.together(SliceGroup(variants, start.is_pair), numbers[0], baselines(plan))
    else:
        starts = list(map(jobs.start, variants, numbers))
    servers = [ServerConfig(each.server.options, each.server.allocator["path"]) for each in starts]
    pages, job = sum(each.huge_pages for each in starts), json.dumps(asdict(Job(starts)))
    is_shared = len(starts) > 1 and not plan.matrix.is_sliced
    first, last = numbers[0], numbers[-1]
    rounds = f"round {first}" if first == last else f"rounds {first} to {last}"
    title = f"{rounds}: {len(starts)} starts" if is_shared else starts[0].title
    return Outcome(PlannedStart(title, servers, pages, job, start.progress))


def file_results(folder: str, host: str, archive: str) -> Outcome[Filed]:
    results = ResultsFolder(Path(folder))
    attempts = file_archive(results, host, Path(archive))
    problems: list[str] = []
    measurements = [m for attempt in attempts for m in read_attempt(host, attempt, problems)]
    return Outcome(Filed(progress_lines(measurements, results.matrix())), bool(attempts), problems)
