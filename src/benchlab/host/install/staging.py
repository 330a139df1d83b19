"""Installs an artifact whole or not at all.

It takes two steps, since only the unpacked files tell which packages the artifact needs, and
installing those takes root.
"""

from __future__ import annotations

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..lab import HostError, Lab
from . import archives, cmake_options, compiling, distro, servers
from .artifact import Artifact


@dataclass(frozen=True)
class Needs:
    """What has to reach the host between the two steps."""

    packages: list[str]
    boost: str | None = None  # its version


def folder(lab: Lab) -> Path:
    return lab.root / "staging"


def upload(lab: Lab, name: str | None) -> Path | None:
    """Uploads are deleted once unpacked, so no name may lead out of the folder."""
    return folder(lab) / Path(name).name if name else None


def is_staged(lab: Lab, artifact: Artifact) -> bool:
    return (folder(lab) / str(artifact.folder) / "unpacked").is_dir()


def stage(lab: Lab, artifact: Artifact, archive: Path | None) -> Needs:
    """Unpack the uploaded archive, or else the distribution's packages."""
    with _locked(lab):
        work = folder(lab) / str(artifact.folder)
        try:
            if artifact.home(lab).exists():
                return needs(lab, artifact)
            _remove(work)
            work.mkdir()
            if archive is None:
                return Needs(distro.unpack(artifact.unpacked_packages, work, work / "unpacked/tree"))
            archives.extract(archive, work / "unpacked")
            return needs(lab, artifact)
        except BaseException:
            _remove(work)
            raise
        finally:
            if archive:
                archive.unlink(missing_ok=True)


def needs(lab: Lab, artifact: Artifact) -> Needs:
    """For an artifact that is installed, or was staged from an archive."""
    tree = artifact.home(lab)
    if artifact.folder and not tree.exists():
        tree = archives.top_folder(folder(lab) / artifact.folder / "unpacked")
        if compiling.is_source(artifact, tree):
            return Needs(artifact.toolchain, cmake_options.missing_boost(artifact, tree))
        if artifact.options:
            raise HostError("its entry gives options for compiling it, but it holds no source code")
    return Needs(servers.library_packages(lab, artifact, tree) if artifact.kind == "build" else [])


def finish(
    lab: Lab, artifact: Artifact, describe: Callable[[Lab, Artifact, Path], object], boost: Path | None
) -> None:
    """Compile what was staged if it is source, check it, and only then move it into place."""
    home, work = artifact.home(lab), folder(lab) / str(artifact.folder)
    with _locked(lab):
        if home.exists():
            return
        try:
            tree = archives.top_folder(work / "unpacked")
            if compiling.is_source(artifact, tree):
                if boost:
                    _unpack_boost(boost, tree)
                tree = compiling.compile_source(lab, artifact, tree, work)
                # Hours of compiling are not thrown away for a mistyped version, which fails later anyway.
                artifact = replace(artifact, version=None)
            # In check mode nothing is remembered, which suits a file that is about to move.
            describe(Lab(str(lab.root), check_mode=True), artifact, tree)
            home.parent.mkdir(exist_ok=True)
            os.sync()
            tree.rename(home)
        finally:
            _remove(work)


def uninstall(lab: Lab, artifact: Artifact) -> None:
    """The copy is moved away first, so that half of one is never taken for an installed one."""
    work = folder(lab) / str(artifact.folder)
    with _locked(lab):
        _remove(work)
        if artifact.home(lab).exists():
            artifact.home(lab).rename(work)
            _remove(work)


def _unpack_boost(archive: Path, source: Path) -> None:
    try:
        archives.extract(archive, cmake_options.boost_folder(source))
    finally:
        archive.unlink(missing_ok=True)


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
