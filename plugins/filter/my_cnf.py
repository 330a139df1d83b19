"""Filters for the lab's templates."""

from collections.abc import Callable

from benchlab.core.options import lines
from benchlab.plan.my_cnf import cnf_value


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"cnf_value": cnf_value, "cnf_lines": lambda options: list(lines(options))}
