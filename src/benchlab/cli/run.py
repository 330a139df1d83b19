"""benchlab run"""

from pathlib import Path
from typing import Annotated

import typer

from benchlab.cli.hosts import NOTHING_CHANGED, matrix_variables
from benchlab.cli.interrupts import INTERRUPTED, stop_after_interrupt, this_command
from benchlab.cli.progress import Display
from benchlab.cli.shared import InventoryOption, MatrixArgument, SetOption, SmokeOption, err, out
from benchlab.plan.variants import Plan
from benchlab.results import owner
from benchlab.results.folder import ResultsFolder
from benchlab.results.reader import read_study
from benchlab.study.growth import refuse_changed_meaning
from benchlab.study.holders import Holder
from benchlab.study.opening import load_study, shortfall
from benchlab.study.playbook import Ansible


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
) -> None:
    """Provision, measure what the results folder lacks, and print the summary."""
    plan, folder = load_study(matrix, assignments or [], smoke, results)
    ansible = Ansible(inventory or [], context.obj)
    refuse_changed_meaning(plan, folder)
    owner.refuse_if_owned(folder)
    variables = matrix_variables(matrix, assignments, smoke)
    variables |= {"results_dir": str(folder.path), "retry_failed": retry_failed}
    display = Display()
    try:
        hosts_succeeded = display.play(ansible, "site", variables)
    except KeyboardInterrupt:
        _stop(ansible, plan, folder)
        raise typer.Exit(INTERRUPTED) from None
    if hosts_succeeded and not display.acted:
        out.print(NOTHING_CHANGED)
    if not folder.study_file.exists():
        raise typer.Exit(0 if hosts_succeeded else 1)
    owner.give_up(folder)
    all_is_well = _summarise(plan, folder, ansible.hosts, hosts_succeeded)
    raise typer.Exit(0 if all_is_well and hosts_succeeded else 1)


def _stop(ansible: Ansible, plan: Plan, folder: ResultsFolder) -> None:
    if folder.study_file.exists():
        owner.give_up(folder)
        variables = {
            "study_id": folder.study()["id"],
            "results_dir": str(folder.path),
            "study_description": str(Holder.here(plan.matrix.name, folder)),
        }
        stop_after_interrupt(ansible, "interrupt", variables)
    err.print(
        f"Interrupted. Finished measurements are kept. To resume, run the same command:\n  {this_command()}"
    )


def _summarise(plan: Plan, folder: ResultsFolder, hosts: list[str], hosts_succeeded: bool) -> bool:
    # Plotly and SciPy take a second to import, which other commands should not pay.
    from benchlab.report.html import write_report
    from benchlab.report.summary import print_summary

    study = read_study(folder.path)
    if not study.measurements:
        return False
    out.print()
    print_summary(study, out)
    if not hosts_succeeded:
        # The playbook may not have got as far as the report.
        write_report(study, folder.report_file)
        err.print("The study is not finished. The same command resumes it.")
    out.print(f"\nResults: {folder.path}\nReport:  {folder.report_file}")
    problem = shortfall(plan, study, hosts)
    if problem:
        err.print(f"error: {problem}", style="red")
    return not problem
