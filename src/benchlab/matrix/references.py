"""Checks that the parts of a matrix agree, and spells out its workloads."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchlab.catalog import workloads
from benchlab.core.option_names import variable_name
from benchlab.matrix import workload_files
from benchlab.matrix.axes import OPTION_AXES, OPTION_PREFIX
from benchlab.matrix.mistakes import KeyPath, MistakeError, unknown
from benchlab.matrix.my_cnf import my_cnf_files
from benchlab.matrix.running_server import ServerEntry
from benchlab.matrix.schema import Matrix

# mysqld takes these only on its command line, or else does something other than serve.
_NOT_FOR_MY_CNF = re.compile(
    r"defaults_(file|extra_file|group_suffix)|(no|print)_defaults|(no_)?login_paths?"
    r"|help|verbose|validate_config|initialize(_insecure)?|bootstrap|chroot"
)


def resolve(matrix: Matrix, folder: Path) -> Matrix:
    """`folder` is where the matrix's scripts, dumps, logs and my.cnf files are looked for."""
    _check_names(matrix)
    _check_axes_are_set_once(matrix)
    _check_server_options(matrix)
    matrix = my_cnf_files.with_files(matrix, folder)
    return matrix.model_copy(
        update={
            "servers": {name: _server(matrix, name, folder) for name in matrix.servers},
            "configs": workload_files.with_migrations(matrix, folder),
            "workloads": workload_files.with_files(matrix, folder),
            "axes": _spelled_out(matrix, matrix.axes, ("axes",)),
            "exclude": [_spelled_out(matrix, rule, ("exclude", i)) for i, rule in enumerate(matrix.exclude)],
        }
    )


def _server(matrix: Matrix, name: str, folder: Path) -> ServerEntry:
    server = matrix.servers[name].resolved(folder, matrix.client.tls)
    try:
        server.authorities()
    except MistakeError as error:
        raise MistakeError(str(error), "servers", name, "tls_ca") from error
    return server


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
    if isinstance(allocators := matrix.tune.get("allocator"), list):
        yield from (("allocator", name, ("tune", "allocator", i)) for i, name in enumerate(allocators))
    if matrix.dataset.loaded_by:
        yield "build", matrix.dataset.loaded_by, ("dataset", "loaded_by")


def _check_names(matrix: Matrix) -> None:
    defined = {
        "build": set(matrix.build_axis),
        "allocator": set(matrix.allocator_names),
        "config": set(matrix.configs),
        "my_cnf": set(matrix.my_cnf_axis),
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


def _check_server_options(matrix: Matrix) -> None:
    """Not in the schema, which must go on reading the matrices that results folders hold."""
    places: dict[KeyPath, Iterable[str]] = {
        ("mysqld",): matrix.mysqld,
        ("axes",): [axis for axis in matrix.axes if axis.startswith(OPTION_PREFIX)],
        **{("builds", name, "mysqld"): build.mysqld for name, build in matrix.builds.items()},
        **{("servers", name, "mysqld"): server.mysqld for name, server in matrix.servers.items()},
        **{("configs", name, "mysqld"): config.mysqld for name, config in matrix.configs.items()},
    }
    for path, keys in places.items():
        for key in keys:
            name = key.removeprefix(OPTION_PREFIX)
            if _NOT_FOR_MY_CNF.fullmatch(variable_name(name)):
                fix = "put that file's options under `mysqld`" if "defaults" in name else "remove it"
                raise MistakeError(
                    f"{name} cannot be set, because it does not belong in a my.cnf; {fix}", *path, key
                )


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
