"""The entry point: which commands there are, and how errors end."""

import io
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer
from pydantic import ValidationError

from benchlab.cli.commands import (
    compare,
    export,
    hosts,
    import_logs,
    init,
    list_studies,
    plan,
    recipe,
    report,
    run,
    search,
    status,
    trend,
)
from benchlab.cli.shared import complain
from benchlab.core.errors import BadInputError, LabError
from benchlab.matrix.mistakes import first_mistake

_RUN_ANSIBLE = ("provision", "run", "status", "up", "stop", "teardown", "explain", "bisect", "tune")

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    init.init,
    plan.plan,
    hosts.provision,
    run.run,
    status.status,
    hosts.up,
    hosts.stop,
    export.export,
    report.report,
    compare.compare,
    recipe.recipe,
    search.explain,
    search.bisect,
    search.tune,
    trend.trend,
    hosts.teardown,
):
    app.command()(command)
app.command("list")(list_studies.list_studies)
app.command("import")(import_logs.import_logs)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"benchlab {version('mysql-benchlab')}")
        raise typer.Exit


@app.callback()
def _benchlab(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Benchmark MySQL builds, allocators and settings. Whatever follows -- goes to ansible-playbook."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A shell starts background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    arguments, for_ansible = sys.argv[1:], []
    if "--" in arguments and arguments[0] in _RUN_ANSIBLE:
        split = arguments.index("--")
        arguments, for_ansible = arguments[:split], arguments[split + 1 :]
    try:
        app(arguments, prog_name="benchlab", obj=for_ansible)
    except LabError as error:
        complain(error)
        sys.exit(error.exit_status)
    except ValidationError as error:
        complain(first_mistake(error))
        sys.exit(BadInputError.exit_status)
    except OSError as error:
        complain(error)
        sys.exit(1)
