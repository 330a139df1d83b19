"""benchlab init"""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from benchlab.cli.shared import out
from benchlab.core.errors import BadInputError
from benchlab.core.paths import LAB


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a starter matrix and inventory."""
    matrix, inventory = folder / "matrix.yml", folder / "inventory.yml"
    for file in (matrix, inventory):
        if file.exists():
            raise BadInputError(f"{file} already exists, so nothing was written; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in (matrix, inventory):
            shutil.copyfile(LAB / "templates" / "starter" / file.name, file)
    except OSError as error:
        raise BadInputError(f"cannot write to {folder}: {error.strerror}") from error
    out.print(f"Wrote {matrix} and {inventory}. Edit them, then:")
    out.print(f"  {shlex.join(['benchlab', 'plan', str(matrix)])}")
    run = shlex.join(["benchlab", "run", str(matrix), "-i", str(inventory)])
    out.print(f"  {run} --smoke\n  {run}")
