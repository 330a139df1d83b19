"""The failed transactions of a workload of the user's own SQL."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from benchlab.host.evidence import StatementResult
from benchlab.results.model import MeasurementWarning
from benchlab.results.raw_files import load

Statements = Mapping[str, StatementResult]

SQL_ERRORS = "sql errors"
_MOST_NAMED = 3


def read_statements(folder: Path) -> Statements:
    return load(dict[str, StatementResult], folder / "statements.json")


def _failures(statements: Statements, succeeded: int) -> tuple[float, str]:
    """The share of transactions that failed, and the causes. Each error ends one transaction."""
    failing = sorted(((-each["errors"], shape) for shape, each in statements.items() if each["errors"]))
    failed = -sum(errors for errors, _ in failing)
    causes = "; ".join(
        f"`{shape[:100]}` failed {-errors:,} times, with error {statements[shape]['error']}"
        for errors, shape in failing[:_MOST_NAMED]
    )
    return failed / max(
        1, failed + succeeded
    ), f"{failed:,} of {failed + succeeded:,} transactions failed: {causes}"


def mostly_errors(statements: Statements, succeeded: int) -> str | None:
    share, words = _failures(statements, succeeded)
    return words if share >= 0.5 else None


def warnings(statements: Statements, succeeded: int) -> Iterator[MeasurementWarning]:
    share, words = _failures(statements, succeeded)
    if share:
        yield MeasurementWarning(SQL_ERRORS if share > 0.01 else "few sql errors", words)
