"""Takes the passes of one workload, each from the data as it was loaded."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from ....core.names import digest
from ...collectors.statements import set_next_ids
from ...records.evidence import Answers
from ...records.job import CellJob, Start
from ...records.statement_file import read_guide
from ...server.provider import Provider
from .asking import Pass


def answers(provider: Provider, start: Start, cell: CellJob, launch: Callable[[], None]) -> Answers:
    """`launch` brings the server up on fresh data."""
    began, guide, passes = time.monotonic(), read_guide(Path(str(cell.statement_file))), []
    # In `run`, which only the server's user may enter. The results hold no values.
    rows_file = (
        provider.server.lab.run / "answers" / start.lease / f"{Path(start.folder).name}-{cell.folder}.txt"
    )
    rows_file.parent.mkdir(parents=True, exist_ok=True)
    with rows_file.open("wb") as shown:
        for number in range(cell.answer_passes):
            if cell.writes or not number:
                launch()
                set_next_ids(provider.server, guide)
            if cell.writes:
                provider.give_up_durability()
            passes.append(
                Pass(provider.server, start.client.account, cell.schema, guide, None if number else shown)
            )
            passes[-1].run()
    shapes = dict.fromkeys(question.shape for example in guide.examples for question in example.questions)
    asked = {answer["shape"] for answer in passes[0].answers}
    return {
        "questions": digest(asdict(guide)),
        "data": provider.origin if cell.has_random_data else "",
        "rows_file": str(rows_file),
        "seconds": time.monotonic() - began,
        "passes": [each.answers for each in passes],
        "examined": passes[0].examined,
        "unasked": [shape for shape in shapes if shape not in asked],
    }
