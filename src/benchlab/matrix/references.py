"""Checks that the parts of a matrix agree, and spells out its workloads."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from benchlab.catalog import workloads
from benchlab.host.option_names import variable_name
from benchlab.matrix.axes import OPTION_AXES, OPTION_PREFIX
from benchlab.matrix.document import MAX_BYTES
from benchlab.matrix.mistakes import KeyPath, MistakeError, unknown
from benchlab.matrix.schema import Matrix, OwnWorkload

_DEFINES_PREPARE = re.compile(r"^\s*function\s+prepare\b|^[^-\n]*\bprepare\s*=", re.MULTILINE)


def resolve(matrix: Matrix, folder: Path) -> Matrix:
    """`folder` is where the matrix's scripts are looked for."""
    _check_names(matrix)
    _check_axes_are_set_once(matrix)
    return matrix.model_copy(
        update={
            "workloads": {name: _with_files(name, own, folder) for name, own in matrix.workloads.items()},
            "axes": _spelled_out(matrix, matrix.axes, ("axes",)),
            "exclude": [_spelled_out(matrix, rule, ("exclude", i)) for i, rule in enumerate(matrix.exclude)],
        }
    )


def _mentions(matrix: Matrix) -> Iterator[tuple[str, str, KeyPath]]:
    """Each use of an axis value: the axis, the value and where."""
    lists: list[tuple[KeyPath, dict[str, list[str]]]] = [(("axes",), matrix.axes)]
    lists += [(("exclude", index), rule) for index, rule in enumerate(matrix.exclude)]
    for path, by_axis in lists:
        for axis, values in by_axis.items():
            yield from ((axis, value, (*path, axis, index)) for index, value in enumerate(values))
    for name, config in matrix.configs.items():
        yield from ((axis, value, ("configs", name, axis)) for axis, value in config.values.items())
    yield from ((axis, value, ("baseline", axis)) for axis, value in matrix.baseline.items())
    if matrix.dataset.loaded_by:
        yield "build", matrix.dataset.loaded_by, ("dataset", "loaded_by")


def _check_names(matrix: Matrix) -> None:
    defined = {
        "build": set(matrix.builds),
        "allocator": set(matrix.allocator_names),
        "config": set(matrix.configs),
    }
    for axis, value, path in _mentions(matrix):
        if axis in defined and value not in defined[axis]:
            raise MistakeError(unknown(axis, value, sorted(defined[axis])), *path)


def _check_axes_are_set_once(matrix: Matrix) -> None:
    setters = {axis: name for name, config in matrix.configs.items() for axis in config.values}
    for axis in matrix.axes:
        if axis in setters:
            raise MistakeError(f"the config {setters[axis]!r} sets {axis} too; keep one", "axes", axis)
        twin = OPTION_AXES.get(variable_name(axis.removeprefix(OPTION_PREFIX)))
        if axis.startswith(OPTION_PREFIX) and twin and (twin in matrix.axes or twin in setters):
            raise MistakeError(f"the axis {twin} sets this option too; keep one", "axes", axis)


def _spelled_out(matrix: Matrix, by_axis: dict[str, list[str]], path: KeyPath) -> dict[str, list[str]]:
    if "workload" not in by_axis:
        return by_axis
    names: list[str] = []
    for index, name in enumerate(by_axis["workload"]):
        try:
            names += [name] if name in matrix.workloads else workloads.expand(name)
        except ValueError as error:
            own = f" (yours: {', '.join(matrix.workloads)})" if matrix.workloads else ""
            raise MistakeError(f"{error}{own}", *path, "workload", index) from error
    return {**by_axis, "workload": list(dict.fromkeys(names))}


def _with_files(name: str, own: OwnWorkload, folder: Path) -> OwnWorkload:
    files = dict(own.files)
    for key, written in (("script", own.script), *(("include", other) for other in own.include)):
        file = folder / os.path.expanduser(written)  # noqa: PTH111 - Path raises on ~nobody
        try:
            if file.name not in own.files:
                if file.stat().st_size > MAX_BYTES:
                    raise MistakeError(f"{file} is over the limit of 1 MB", "workloads", name, key)
                files[file.name] = file.read_text(encoding="utf-8-sig")
        except OSError as error:
            problem = f"{file}: {error.strerror}; the path is taken from the matrix file's folder"
            raise MistakeError(problem, "workloads", name, key) from error
        except UnicodeDecodeError as error:
            raise MistakeError(f"{file} is not UTF-8; save it as UTF-8", "workloads", name, key) from error
    script = Path(own.script).name
    prepare = bool(_DEFINES_PREPARE.search(files[script])) if own.prepare is None else own.prepare
    include = [Path(other).name for other in own.include]
    return own.model_copy(update={"script": script, "include": include, "files": files, "prepare": prepare})
