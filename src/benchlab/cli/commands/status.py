"""benchlab status"""

from collections import Counter

import typer

from benchlab.cli.progress import Display
from benchlab.cli.shared import FolderArgument, InventoryOption, out, warn
from benchlab.core.errors import plain
from benchlab.core.units import counted, rough_time
from benchlab.host.lab_facts import Activity
from benchlab.plan.variants import Plan
from benchlab.results import owner
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Status, Study
from benchlab.results.reader import read_study
from benchlab.stats.schedule.unfinished import starts_to_come
from benchlab.study.ansible.playbook import Ansible
from benchlab.study.estimate import CostEstimate

_MOST_LISTED = 20


def status(context: typer.Context, folder: FolderArgument, inventory: InventoryOption = None) -> None:
    """Tell what is done, what failed and what is left; with -i, the start under way too."""
    study = read_study(folder)
    for problem in study.problems:
        warn(problem)
    out.print(f"{study.name}{' (smoke test)' if study.smoke else ''}", style="bold")
    _print_taken(study)
    if study.tuned:
        out.print(f"Tuning: {plain(study.tuned['answer'])}")
    elif study.matrix:
        _print_left(Plan(study.matrix), study)
    if running := owner.owner(ResultsFolder(folder)):
        out.print(f"A run is writing here now (process {running['pid']}).")
    if inventory or context.obj:
        display = Display()
        reached_all = display.play(Ansible(inventory or [], context.obj), "status", {})
        for host, activity in display.activity.items():
            out.print(f"{host}: {describe_activity(activity)}")
        raise typer.Exit(0 if reached_all else 1)


def _print_taken(study: Study) -> None:
    counts = Counter(m.status for m in study.measurements)
    troubled = [m for m in study.measurements if m.status.is_failure]
    out.print(f"Done:   {counts[Status.OK]} ok, {counts[Status.SKIPPED]} skipped")
    out.print(f"Failed: {len(troubled)}")
    for m in troubled[:_MOST_LISTED]:
        cell = " ".join(f"{axis}={value}" for axis, value in m.cell.items())
        out.print(f"  {m.host}, round {m.round}, {cell}\n    {m.status}: {plain(m.reason)}")
    if len(troubled) > _MOST_LISTED:
        out.print(f"  and {len(troubled) - _MOST_LISTED} more; `benchlab export` lists them all")


def _print_left(plan: Plan, study: Study) -> None:
    starts = starts_to_come(study, plan)
    left = f"Left:   {counted(sum(len(start.variant.clients) for start in starts), 'measurement')}"
    if starts:
        bound = "at most " if plan.matrix.rounds.min < plan.matrix.rounds.max else "about "
        seconds = CostEstimate(plan, study.measurements).seconds_left(starts)
        left += f" in {counted(len(starts), 'start')}, {bound}{rough_time(seconds)}"
    out.print(left)


def describe_activity(activity: Activity) -> str:
    lock, now = activity.lock, activity.under_way
    parts = [f"held by {lock.description}" if lock else "free"]
    if now:
        cell = f"{now.workload} on {counted(now.threads, 'thread')}"
        left = counted(now.cells_left, "cell")
        parts.append(f"under way: {now.title}, {cell} for {rough_time(now.seconds)}, {left} to go")
    if activity.pending_measurements:
        parts.append(f"{counted(activity.pending_measurements, 'measurement')} not yet fetched")
    return "; ".join(parts)
