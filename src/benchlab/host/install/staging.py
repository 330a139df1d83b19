"""Installs a piece whole or not at all.

It takes two steps, since only the unpacked files tell which packages the piece needs, and
installing those takes root.
"""

from __future__ import annotations

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..lab import HostError, Lab
from . import archives, cmake_options, compiling, distro, servers
from .artifact import Artifact

Describe = Callable[[Lab, Artifact, Path], Mapping[str, Any]]


@dataclass(frozen=True)
class Needs:
    """What has to reach the host between the two steps."""

    packages: list[str]
    boost: str | None = None  # its version


def folder(lab: Lab) -> Path:
    return lab.root / "staging"


def stage(lab: Lab, piece: Artifact, archive: str | None) -> Needs:
    """Unpack the uploaded archive, or else the distribution's packages."""
    upload = folder(lab) / Path(archive).name if archive else None
    with _locked(lab):
        work = folder(lab) / str(piece.folder)
        try:
            if piece.home(lab).exists():
                return Needs(_library_packages(lab, piece, piece.home(lab)))
            _remove(work)
            work.mkdir()
            if upload is None:
                return Needs(distro.unpack(piece.unpacked_packages, work, work / "unpacked/tree"))
            archives.extract(upload, work / "unpacked")
            tree = archives.top_folder(work / "unpacked")
            if compiling.is_source(piece, tree):
                return Needs(piece.toolchain, cmake_options.missing_boost(piece, tree))
            if piece.options:
                raise HostError("the matrix gives options for compiling it, but it holds no source code")
            return Needs(_library_packages(lab, piece, tree))
        except (HostError, OSError):
            _remove(work)
            raise
        finally:
            if upload:
                upload.unlink(missing_ok=True)


def finish(lab: Lab, piece: Artifact, describe: Describe, boost: str | None) -> None:
    """Compile what was staged if it is source, check it, and only then move it into place."""
    home, work = piece.home(lab), folder(lab) / str(piece.folder)
    with _locked(lab):
        if piece.kind == "build":
            servers.link_libaio(lab)
        if home.exists():
            return
        try:
            tree = archives.top_folder(work / "unpacked")
            if compiling.is_source(piece, tree):
                if boost:
                    _unpack_boost(folder(lab) / Path(boost).name, tree)
                tree = compiling.compile_source(lab, piece, tree, work)
                # Hours of compiling are not thrown away for a mistyped version, which fails later anyway.
                piece = replace(piece, version=None)
            # In check mode nothing is remembered, which suits a file that is about to move.
            describe(Lab(str(lab.root), check_mode=True), piece, tree)
            home.parent.mkdir(exist_ok=True)
            os.sync()
            tree.rename(home)
        finally:
            _remove(work)


def _unpack_boost(upload: Path, source: Path) -> None:
    try:
        archives.extract(upload, cmake_options.boost_folder(source))
    finally:
        upload.unlink(missing_ok=True)


def _library_packages(lab: Lab, piece: Artifact, tree: Path) -> list[str]:
    return servers.library_packages(lab, piece, tree) if piece.kind == "build" else []


@contextmanager
def _locked(lab: Lab) -> Iterator[None]:
    """A compile outlives a lost connection. The next run waits for it, and does not pull its files away."""
    folder(lab).mkdir(exist_ok=True)
    descriptor = os.open(folder(lab), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _remove(work: Path) -> None:
    if work.exists():
        shutil.rmtree(work)
