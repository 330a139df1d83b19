"""Filters for the lab's templates."""

from collections.abc import Callable

from benchlab.plan.my_cnf import cnf_value


class FilterModule:
    def filters(self) -> dict[str, Callable[[str], str]]:
        return {"cnf_value": cnf_value}
