"""The steps of the benchlab_install module."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

from ..lab import HostError, Json, Lab
from . import allocators, distro, servers, staging, sysbench
from .artifact import Artifact

_DESCRIBE: dict[str, staging.Describe] = {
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
    installed, absent, to_install, warnings = {}, [], {}, []
    for given in pieces:
        piece = Artifact(**given)
        with _blaming(piece):
            if _needs_installing(lab, piece):
                to_install[piece.home(lab)] = given
                absent.append(piece.label)
            elif lacking := [name for name in piece.packages if name in absent_packages]:
                absent.append(f"{piece.label} (package {', '.join(lacking)})")
            else:
                installed[piece.name] = _DESCRIBE[piece.kind](lab, piece, piece.home(lab))
                if piece.kind == "build":
                    warnings += servers.warnings(lab, piece)
    if absent and required and not lab.check_mode:
        raise HostError(f"not installed on this host: {', '.join(absent)}; run `benchlab provision` first")
    return {
        "changed": lab.check_mode and bool(absent),
        "installed": installed,
        "absent": absent,
        "packages": absent_packages,
        "pieces": list(to_install.values()),
        "notices": warnings,
        "uploads": str(staging.folder(lab)),
    }


def _needs_installing(lab: Lab, piece: Artifact) -> bool:
    home = piece.home(lab)
    if piece.folder and not home.is_dir():
        return True
    if piece.kind != "build":
        return False
    wanted = servers.library_packages(lab, piece, home)
    return bool(distro.missing(wanted)) or servers.wants_libaio_link(lab, home)


def stage(lab: Lab, piece: Json, archive: str | None) -> Json:
    wanted = Artifact(**piece)
    with _blaming(wanted):
        return {"changed": True, **asdict(staging.stage(lab, wanted, archive))}


def finish(lab: Lab, piece: Json, boost: str | None = None) -> Json:
    wanted = Artifact(**piece)
    with _blaming(wanted):
        staging.finish(lab, wanted, _DESCRIBE[wanted.kind], boost)
    return {"changed": True}


@contextmanager
def _blaming(piece: Artifact) -> Iterator[None]:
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
