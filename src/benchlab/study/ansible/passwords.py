"""Hands the passwords of running servers to a module, without their passing through any task's result."""

import json
import os
from collections.abc import Callable, Iterable, Mapping


def encoded(
    sources: Iterable[str], variables: Mapping[str, object], evaluate: Callable[[object], object]
) -> str:
    """One that is not set is left out, and the host says so.

    In hex, since Ansible hides a secret wherever it occurs, and a short one could occur in a path.
    """
    found = {}
    for source in sources:
        if source.startswith("$") and source[1:] in os.environ:
            found[source] = os.environ[source[1:]]
        elif source in variables:
            found[source] = str(evaluate(variables[source]))
    return json.dumps(found).encode().hex() if found else ""
