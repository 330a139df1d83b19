"""From a matrix file to a plan, with each mistake traced to its line."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from benchlab.catalog.metrics import FEWEST_SECONDS_OF_SLOPE, RSS_GROWTH
from benchlab.core.errors import BadInputError
from benchlab.core.paths import LAB
from benchlab.matrix import document, references
from benchlab.matrix.mistakes import KeyPath, MistakeError, mistake, unknown
from benchlab.matrix.schema import Matrix
from benchlab.plan import capacity, own_sql, running_servers
from benchlab.plan import smoke as smoke_test
from benchlab.plan.jobs.slices import refuse_unsuited
from benchlab.plan.variants import Plan

_MOST_SHOWN = 10
_SECONDS_FOR_GROWTH = 2 * FEWEST_SECONDS_OF_SLOPE + 5


def find_matrix(name: str) -> Path:
    """A file, or else a shipped matrix."""
    path = Path(name).expanduser()
    shipped = {file.stem: file for file in sorted((LAB / "matrices").glob("*.yml"))}
    if path.exists() and not (path.is_dir() and name in shipped):
        return path
    if name in shipped:
        return shipped[name]
    raise BadInputError(f"{name}: no such file, and an {unknown('shipped matrix', name, shipped)}")


def load_plan(name: str, assignments: Sequence[str] = (), smoke: bool = False) -> Plan:
    path = find_matrix(name)
    written = document.read(path)
    for assignment in assignments:
        written.override(assignment)
    try:
        matrix = references.resolve(
            Matrix.model_validate({"name": path.stem, **written.content}), path.parent
        )
        plan = Plan(matrix.model_copy(update={"smoke": False}))
        capacity.refuse_unsuited(matrix)
        _refuse_too_short(matrix)
        running_servers.refuse_unsuited(plan)
        own_sql.refuse_unsuited(plan)
        refuse_unsuited(plan)
        return Plan(smoke_test.shrink_matrix(matrix)) if smoke or matrix.smoke else plan
    except ValidationError as error:
        mistakes = [mistake(details) for details in error.errors()[:_MOST_SHOWN]]
    except MistakeError as error:
        mistakes = [(error.path, str(error))]
    raise BadInputError("\n".join(_located(written, where, message) for where, message in mistakes))


def _refuse_too_short(matrix: Matrix) -> None:
    named = (matrix.objective.metric, *matrix.objective.limits)
    if RSS_GROWTH in named and 0 < matrix.seconds < _SECONDS_FOR_GROWTH:
        raise MistakeError(f"the growth of RSS takes {_SECONDS_FOR_GROWTH}s or more to tell", "duration")


def _located(written: document.Document, path: KeyPath, message: str) -> str:
    keys = ".".join(part[:80] for part in path if isinstance(part, str))
    return f"{written.place(path)}: {keys}{': ' if keys else ''}{message[:600]}"
