"""`benchlab explain`, `benchlab bisect` and `benchlab tune`."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from benchlab.cli.commands.compare import MetricOption, ThresholdOption, read_objective, read_threshold
from benchlab.cli.progress import Display
from benchlab.cli.shared import (
    InventoryOption,
    MatrixArgument,
    SetOption,
    budget_seconds,
    err,
    out,
    resumable,
)
from benchlab.core.errors import BadInputError
from benchlab.core.names import slug
from benchlab.plan.load import load_plan
from benchlab.report.formats.html import write_report
from benchlab.report.searches import bisection, explanation
from benchlab.report.searches.findings import Findings
from benchlab.results import tuned
from benchlab.results.folder import ResultsFolder
from benchlab.results.reader import read_study
from benchlab.study.actions.opening import results_folder
from benchlab.study.ansible.playbook import Ansible
from benchlab.study.search import bisect as bisecting
from benchlab.study.search import explain as explaining
from benchlab.study.search.history import history
from benchlab.study.search.steps import FOLDER as STEPS
from benchlab.study.search.steps import Steps
from benchlab.study.search.study_runner import StudyRunner


class SearchFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


OutOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The results folder; results/NAME-COMMAND by default."),
]
BudgetOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="Begin no start after this time, and say what is known.")
]
FormatOption = Annotated[SearchFormat, typer.Option("--format")]
RetryOption = Annotated[bool, typer.Option("--retry-failed", help="Measure again what went wrong.")]


def explain(
    context: typer.Context,
    matrix: MatrixArgument,
    inventory: InventoryOption = None,
    results: OutOption = None,
    assignments: SetOption = None,
    metric: MetricOption = None,
    threshold: ThresholdOption = "3%",
    budget: BudgetOption = None,
    retry_failed: RetryOption = False,
    form: FormatOption = SearchFormat.TEXT,
) -> None:
    """For a matrix of two variants, find the options that account for the gap."""
    smallest = read_threshold(threshold)
    lab = _runner(context, inventory, retry_failed, budget)
    with _steps("explain", matrix, assignments, metric, results, lab) as steps:
        found = explaining.explain(steps, smallest)
    _show(explanation.findings(found), form, steps)


def bisect(
    context: typer.Context,
    matrix: MatrixArgument,
    good: Annotated[str, typer.Option(metavar="V", help="A release or a git ref from before the change.")],
    bad: Annotated[str, typer.Option(metavar="V", help="One from after it.")],
    between: Annotated[
        str | None, typer.Option(metavar="V,V,...", help="The builds to try, in order from good to bad.")
    ] = None,
    inventory: InventoryOption = None,
    results: OutOption = None,
    assignments: SetOption = None,
    metric: MetricOption = None,
    threshold: ThresholdOption = "3%",
    budget: BudgetOption = None,
    retry_failed: RetryOption = False,
    form: FormatOption = SearchFormat.TEXT,
) -> None:
    """For a matrix of one build, find the release or commit at which a metric changed."""
    smallest = read_threshold(threshold)
    listed = None if between is None else between.replace(",", " ").split()
    lab = _runner(context, inventory, retry_failed, budget)
    with _steps("bisect", matrix, assignments, metric, results, lab) as steps:
        found = bisecting.bisect(steps, history(steps.plan, good, bad, listed), smallest)
    _show(bisection.findings(found), form, steps)


def tune(
    context: typer.Context,
    matrix: MatrixArgument,
    inventory: InventoryOption = None,
    results: OutOption = None,
    assignments: SetOption = None,
    metric: MetricOption = None,
    threshold: ThresholdOption = "3%",
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="Try as much as can be confirmed in this time.")
    ] = None,
    retry_failed: RetryOption = False,
    form: FormatOption = SearchFormat.TEXT,
) -> None:
    """For a matrix of one variant, find the few changes that make it better."""
    # NumPy is slow to import, which other commands should not pay.
    from benchlab.report.searches import tuning
    from benchlab.study.search.tune.tuning import Tuning

    smallest = read_threshold(threshold)
    lab = _runner(context, inventory, retry_failed, budget)
    with _steps("tune", matrix, assignments, metric, results, lab, _refuse_if_foreign_to_tune) as steps:
        found = Tuning(steps, smallest, lab.deadline)
        found.run()
    if found.study:
        tuned.store_tuned(steps.folder, tuning.record(found))
        write_report(read_study(steps.folder), ResultsFolder(steps.folder).report_file)
    _show(tuning.findings(found), form, steps)


def _refuse_if_foreign_to_tune(folder: ResultsFolder) -> None:
    if {path.name for path in folder.path.glob("[!.]*")} - {STEPS, tuned.FILE, folder.report_file.name}:
        raise BadInputError(f"{folder.path} is not empty, and is not a tuning's; choose another with --out")


def _runner(
    context: typer.Context, inventory: InventoryOption, retry_failed: bool, budget: str | None
) -> StudyRunner:
    ansible, seconds = Ansible(inventory or [], context.obj), budget_seconds(budget)
    deadline = None if seconds is None else time.monotonic() + seconds
    return StudyRunner(ansible, retry_failed, deadline=deadline)


@contextmanager
def _steps(
    command: str,
    matrix: str,
    assignments: list[str] | None,
    metric: str | None,
    results: Path | None,
    lab: StudyRunner,
    refuse_if_foreign: Callable[[ResultsFolder], None] = ResultsFolder.refuse_if_foreign,
) -> Iterator[Steps]:
    plan = load_plan(matrix, assignments or [])
    if plan.matrix.smoke:
        raise BadInputError(f"a smoke run says nothing about speed, so {command} has nothing to find in it")
    folder = results_folder(plan, results or Path("results") / f"{slug(plan.matrix.name)}-{command}")
    refuse_if_foreign(folder)
    with resumable(), closing(Display(messages=err)) as display:
        lab.listener = display.show
        name = read_objective(metric, None).metric
        yield Steps.of(plan, name, folder.path, lab.measure, lambda text: err.print(text, style="bold"))


def _show(found: Findings, form: SearchFormat, steps: Steps) -> None:
    if steps.taken:
        err.print(f"Results: {steps.folder}")
    if form is SearchFormat.JSON:
        typer.echo(json.dumps(found.data, indent=1))
    elif form is SearchFormat.MARKDOWN:
        typer.echo(found.markdown(), nl=False)
    else:
        found.print(out)
