"""The commands that act on hosts, and measure nothing."""

import typer

from benchlab.cli.progress import Display
from benchlab.cli.shared import InventoryOption, MatrixArgument, SetOption, SmokeOption, out
from benchlab.control.playbook import Ansible
from benchlab.plan.load import find_matrix, load_plan

INTERRUPTED = 130


def matrix_variables(matrix: str, assignments: list[str] | None, smoke: bool) -> dict[str, object]:
    return {"matrix": str(find_matrix(matrix).absolute()), "matrix_set": assignments or [], "smoke": smoke}


def _play(
    context: typer.Context, inventory: list[str] | None, playbook: str, variables: dict[str, object]
) -> None:
    ansible = Ansible(inventory or [], context.obj)
    try:
        succeeded = Display().play(ansible, playbook, variables)
    except KeyboardInterrupt:
        if playbook in ("provision", "up"):
            # These hold the host under their own names.
            Display().play(ansible, "stop", {"lab_host_only_lease": playbook})
        raise typer.Exit(INTERRUPTED) from None
    if not succeeded:
        raise typer.Exit(1)


def provision(
    context: typer.Context,
    matrix: MatrixArgument,
    inventory: InventoryOption = None,
    assignments: SetOption = None,
    smoke: SmokeOption = False,
) -> None:
    """Install what a matrix needs, and load its data."""
    plan = load_plan(matrix, assignments or [], smoke)
    _play(context, inventory, "provision", matrix_variables(matrix, assignments, smoke))
    out.print(f"Ready to run {plan.matrix.name}.")


def up(
    context: typer.Context,
    matrix: MatrixArgument,
    inventory: InventoryOption = None,
    assignments: SetOption = None,
    smoke: SmokeOption = False,
) -> None:
    """Leave a matrix's first variant running with its data."""
    # Choosing one variant with --set may leave the baseline out, and nothing is compared here.
    assignments = [*(assignments or []), "baseline={}"]
    load_plan(matrix, assignments, smoke)
    _play(context, inventory, "up", matrix_variables(matrix, assignments, smoke))


def stop(context: typer.Context, inventory: InventoryOption = None) -> None:
    """End whatever the lab runs on the host, and free it. Builds, data and results are kept."""
    _play(context, inventory, "stop", {})
    out.print("The lab is running nothing.")


def teardown(context: typer.Context, inventory: InventoryOption = None) -> None:
    """Restore the host's settings, and remove benchlab_root."""
    _play(context, inventory, "teardown", {})
    out.print("The lab is removed.")
