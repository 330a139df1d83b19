"""The steps of the benchlab_install module.

A piece is installed in two steps, `stage` and `finish`, since only its unpacked files tell which
packages it needs, and installing those takes root.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..lab import HostError, Json, Lab
from . import allocators, archives, compiling, distro, servers, sysbench
from .piece import Piece

_DESCRIBE: dict[str, Callable[[Lab, Piece, Path], Mapping[str, Any]]] = {
    "build": servers.describe,
    "allocator": allocators.describe,
    "sysbench": sysbench.describe,
}


def packages(lab: Lab, names: list[str]) -> Json:
    """Which packages are missing, and what installing them has to know."""
    missing = distro.missing(names)
    return {
        "changed": lab.check_mode and bool(missing),
        "missing": missing,
        "manager": distro.manager(),
        "is_root": os.geteuid() == 0,
        "my_cnf": distro.chosen_my_cnf(),
    }


def inspect(lab: Lab, pieces: list[Json], required: bool) -> Json:
    """Describe what is installed, and list what is not. If `required`, that is a failure."""
    absent_packages = distro.missing([name for given in pieces for name in given["packages"]])
    installed, absent, to_install = {}, [], {}
    for given in pieces:
        piece = Piece(**given)
        with _blaming(piece):
            if _needs_installing(lab, piece):
                to_install[piece.home(lab)] = given
                absent.append(piece.label)
            elif lacking := [name for name in piece.packages if name in absent_packages]:
                absent.append(f"{piece.label} (package {', '.join(lacking)})")
            else:
                installed[piece.name] = _DESCRIBE[piece.kind](lab, piece, piece.home(lab))
    if absent and required and not lab.check_mode:
        raise HostError(f"not installed on this host: {', '.join(absent)}; run `benchlab provision` first")
    return {
        "changed": lab.check_mode and bool(absent),
        "installed": installed,
        "absent": absent,
        "packages": absent_packages,
        "pieces": list(to_install.values()),
        "uploads": str(_staging(lab)),
    }


def _needs_installing(lab: Lab, piece: Piece) -> bool:
    home = piece.home(lab)
    if piece.folder and not home.is_dir():
        return True
    if piece.kind != "build":
        return False
    wanted = servers.library_packages(lab, piece, home)
    return bool(distro.missing(wanted)) or servers.wants_libaio_link(lab, home)


def stage(lab: Lab, piece: Json, archive: str | None) -> Json:
    """Unpack a piece in the staging folder, and name the packages that it needs."""
    wanted = Piece(**piece)
    with _blaming(wanted):
        if wanted.home(lab).exists():
            return {"changed": False, "packages": servers.library_packages(lab, wanted, wanted.home(lab))}
        work = _staging(lab) / str(wanted.folder)
        _remove(work)
        work.mkdir(parents=True)
        try:
            return {"changed": True, "packages": _unpack(lab, wanted, archive, work)}
        except BaseException:
            _remove(work)
            raise


def _unpack(lab: Lab, piece: Piece, archive: str | None, work: Path) -> list[str]:
    if archive is None:
        return distro.unpack(piece.unpacked_packages, work, work / "unpacked/tree")
    upload = _staging(lab) / Path(archive).name
    try:
        archives.extract(upload, work / "unpacked")
    finally:
        upload.unlink()
    tree = archives.top_folder(work / "unpacked")
    if compiling.is_source(piece, tree):
        return piece.toolchain
    if piece.options:
        raise HostError("the matrix gives options for compiling it, but the download holds no source code")
    return servers.library_packages(lab, piece, tree) if piece.kind == "build" else []


def finish(lab: Lab, piece: Json) -> Json:
    """Compile what was staged if it is source, check it, and only then move it into place."""
    wanted = Piece(**piece)
    home, work = wanted.home(lab), _staging(lab) / str(wanted.folder)
    with _blaming(wanted):
        if wanted.kind == "build":
            servers.link_libaio(lab)
        if home.exists():
            return {"changed": True}
        try:
            tree = archives.top_folder(work / "unpacked")
            if compiling.is_source(wanted, tree):
                tree = compiling.compile_source(lab, wanted, tree, work)
            # As in check mode, nothing is remembered of a file that is about to move.
            _DESCRIBE[wanted.kind](Lab(str(lab.root), check_mode=True), wanted, tree)
            home.parent.mkdir(exist_ok=True)
            os.sync()
            tree.rename(home)
        finally:
            _remove(work)
    return {"changed": True}


def _staging(lab: Lab) -> Path:
    return lab.root / "staging"


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


@contextmanager
def _blaming(piece: Piece) -> Iterator[None]:
    try:
        yield
    except (HostError, OSError) as error:
        raise HostError(f"{piece.label}: {error}") from None


VERBS: dict[str, Callable[..., Json]] = {
    "packages": packages,
    "inspect": inspect,
    "stage": stage,
    "finish": finish,
}
