"""benchlab run"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from benchlab.cli.progress import Display
from benchlab.cli.shared import (
    NOTHING_CHANGED,
    InventoryOption,
    MatrixArgument,
    SetOption,
    SmokeOption,
    budget_seconds,
    err,
    out,
    resumable,
)
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Study
from benchlab.study.actions.opening import load_study
from benchlab.study.ansible.playbook import Ansible
from benchlab.study.run import StudyRun, run_study


def run(
    context: typer.Context,
    matrix: MatrixArgument,
    inventory: InventoryOption = None,
    results: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="The results folder; results/NAME by default.")
    ] = None,
    assignments: SetOption = None,
    smoke: SmokeOption = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Measure again what went wrong.")
    ] = False,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="Begin no round that would end after this time.")
    ] = None,
) -> None:
    """Provision, measure what the results folder lacks, and print the summary.

    Exits 1 if a measurement failed or the variants gave different answers, and 3 if a comparison is void.
    """
    plan, folder = load_study(matrix, assignments or [], smoke, results)
    with resumable(), closing(Display()) as display:
        done = run_study(
            plan.matrix,
            folder.path,
            Ansible(inventory or [], context.obj),
            retry_failed=retry_failed,
            budget_seconds=budget_seconds(budget),
            listener=display.show,
        )
    if not done.playbook.failure and not done.playbook.acted:
        out.print(NOTHING_CHANGED)
    judged = _summarise(done, done.study, folder) if done.study and done.study.measurements else 0
    if done.shortfall and (not done.playbook.failure or (done.study and done.study.measurements)):
        err.print(f"error: {done.shortfall}", style="red")
    raise typer.Exit(1 if done.failure else judged)


def _summarise(done: StudyRun, study: Study, folder: ResultsFolder) -> int:
    """Returns the exit status that the judgement of the comparisons gives."""
    # Plotly and SciPy take a second to import, which other commands should not pay.
    from benchlab.report.formats.html import write_report
    from benchlab.report.summary import print_summary
    from benchlab.stats.gate import of_voids

    out.print()
    outcome = print_summary(study, out)
    if done.playbook.failure:
        # The playbook may not have got as far as the report.
        write_report(study, folder.report_file)
        err.print("Once the error is fixed, the same command resumes the study.")
    out.print(f"\nResults: {folder.path}\nReport:  {folder.report_file}")
    # A smoke run shrinks pools and CPU counts, which can leave two variants the same server.
    return of_voids(pair for pair in outcome.pairs if not study.smoke or (pair.void and pair.void.is_fault))
