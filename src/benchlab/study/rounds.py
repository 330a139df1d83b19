"""The steps of the benchmark loop."""

from dataclasses import replace
from pathlib import Path

from benchlab.core.plain_errors import plain
from benchlab.host.lab import Json
from benchlab.plan.jobs import Jobs
from benchlab.results.filing import file_archive
from benchlab.results.model import Measurement, Status
from benchlab.results.reader import read_attempt, read_study
from benchlab.stats.schedule import starts_left
from benchlab.study.estimate import Estimate
from benchlab.study.opening import folder_of, host_of, plan_of
from benchlab.study.servers import for_roles


def round_starts(study: Json, host: str, hosts: list[str], number: int, retry_failed: bool) -> Json:
    plan = plan_of(study)
    measurements = read_study(folder_of(study).path).measurements
    left = [
        start for start in starts_left(plan, measurements, hosts, retry_failed, number) if start.host == host
    ]
    estimate = Estimate(plan, measurements)
    seconds = [estimate.start_seconds(start.variant) for start in left]
    positions = {variant.folder: position for position, variant in enumerate(plan.variants)}
    starts, seconds_left = [], sum(seconds)
    for index, start in enumerate(left):
        if start.round == number:
            progress = {
                "seconds": seconds[index],
                "seconds_left": seconds_left,
                "starts_left": len(left) - index,
            }
            position = positions[start.variant.folder]
            starts.append(
                {"round": number, "variant": position, "clients": start.variant.clients, "progress": progress}
            )
            seconds_left -= seconds[index]
    return {"starts": starts}


def start_job(study: Json, host: Json, start: Json) -> Json:
    plan = plan_of(study)
    variant = replace(plan.variants[start["variant"]], clients=tuple(map(tuple, start["clients"])))
    job = Jobs(plan, host_of(host), study["lease"]["id"]).start(variant, start["round"])
    return {**for_roles(job), "starting": {"title": job.title, **start["progress"]}}


def file_results(study: Json, host: str, archive: str) -> Json:
    attempts = file_archive(folder_of(study), host, Path(archive))
    problems: list[str] = []
    measurements = [m for attempt in attempts for m in read_attempt(host, attempt, problems)]
    return {"changed": bool(attempts), "measured": [_line(m) for m in measurements], "notices": problems}


def _line(m: Measurement) -> str:
    outcome = f"{m.metrics['qps']:,.0f} qps" if m.status is Status.OK else f"{m.status}: {plain(m.reason)}"
    return f"{m.cell['workload']}, {m.cell['threads']} threads: {outcome}"
