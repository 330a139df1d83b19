"""The options `--format` and `--output`, for the commands that can write a page."""

from collections.abc import Callable
from enum import StrEnum
from io import StringIO
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from benchlab.cli.shared import err
from benchlab.core.errors import BadInputError

_FILE_WIDTH = 120


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"
    HTML = "html"


_BY_SUFFIX = {".md": Format.MARKDOWN, ".json": Format.JSON, ".html": Format.HTML, ".htm": Format.HTML}

FormatOption = Annotated[
    Format | None, typer.Option("--format", help="The default follows FILE's extension, or is text.")
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the report to this file.")
]


def format_of(form: Format | None, output: Path | None) -> Format:
    return form or _BY_SUFFIX.get(output.suffix.lower() if output else "", Format.TEXT)


def as_text(print_to: Callable[[Console], None]) -> str:
    text = StringIO()
    print_to(Console(file=text, width=_FILE_WIDTH, color_system=None))
    return text.getvalue()


def write(content: str, output: Path | None) -> None:
    if not output:
        typer.echo(content, nl=False)
        return
    try:
        output.write_text(content, encoding="utf-8")
    except OSError as error:
        raise BadInputError(f"cannot write {output}: {error.strerror}") from error
    err.print(f"Wrote {output}")
