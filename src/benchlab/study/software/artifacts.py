"""Turns a matrix's builds and allocators into the pieces that a host installs."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from benchlab.catalog import vendors
from benchlab.catalog.systems import System, system_for
from benchlab.core.errors import LabError
from benchlab.core.names import slug
from benchlab.host.install.artifact import Artifact
from benchlab.host.lab import Json
from benchlab.matrix.software import Allocator, Build
from benchlab.study.software import git

_CONDA_PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64", "ppc64le": "linux-ppc64le"}


@dataclass(frozen=True)
class Target:
    """A host, and where its software comes from."""

    facts: Json
    mirror: str
    conda_channel: str
    oracle_keys: dict[str, str]
    follow_branches: bool

    @property
    def system(self) -> System:
        return system_for(self.facts)


def build_piece(name: str, build: Build, is_profiled: bool, target: Target) -> Artifact:
    system = target.system
    piece = Artifact(
        "build",
        name,
        build.flavor,
        build.version,
        build.path,
        toolchain=[*system.toolchains["build"], *system.toolchains.get(build.flavor, ())],
        options=[f"-D{key}={value}" for key, value in sorted(build.cmake.items())],
        libraries=dict(system.libraries),
        is_profiled=is_profiled,
    )
    match build.source:
        case "path":
            return piece
        case "distro":
            if build.flavor not in system.servers:
                raise LabError(f"{system.name} has no {build.flavor} package; choose another source")
            unpacked = list(system.servers[build.flavor])
            return replace(
                piece,
                folder=slug(f"{build.flavor}-distro", system.name),
                unpacked_packages=unpacked,
                packages=list(system.download_packages),
            )
        case "conda":
            return _from_conda(piece, target)
        case "git":
            return _from_git(piece, str(build.repo), str(build.ref), target)
        case "url":
            return _from_url(piece, str(build.url), build.sha256)
        case "vendor":
            arch, libc = target.facts["arch"], target.facts["libc"]
            release = vendors.server_release(build.flavor, str(build.version), arch, libc)
            return _from_vendor(piece, release, build.sha256, target)


def allocator_piece(name: str, allocator: Allocator, target: Target) -> Artifact:
    piece = Artifact(
        "allocator",
        name,
        allocator.library,
        allocator.version,
        allocator.path,
        toolchain=list(target.system.toolchains["allocator"]),
        options=list(allocator.configure),
    )
    match allocator.source:
        case "path":
            return piece
        case "distro":
            return replace(piece, packages=list(target.system.allocators.get(allocator.library, ())))
        case "conda":
            return _from_conda(piece, target)
        case "url":
            return _from_url(piece, str(allocator.url), allocator.sha256)
        case "vendor":
            release = vendors.allocator_release(allocator.library, str(allocator.version))
            return _from_vendor(piece, release, allocator.sha256, target)


def sysbench_piece(source: str, repo: str, ref: str, profile: bool, target: Target) -> Artifact:
    system = target.system
    perf = list(system.perf_packages) if profile else []
    piece = Artifact(
        "sysbench", "sysbench", "sysbench", packages=perf, toolchain=list(system.toolchains["sysbench"])
    )
    if source == "git":
        return _from_git(piece, repo, ref, target)
    return replace(piece, packages=[*system.sysbench_packages, *perf])


def _fetched(piece: Artifact, readable: str, identity: object, **fetch: object) -> Artifact:
    return replace(piece, folder=slug(readable, [identity, piece.options]), fetch=fetch)


def _from_conda(piece: Artifact, target: Target) -> Artifact:
    arch, channel = target.facts["arch"], target.conda_channel
    if arch not in _CONDA_PLATFORMS:
        raise LabError(f"conda has no packages for {arch}; choose another source")
    spec = f"{vendors.conda_package(piece.product, str(piece.version))} {piece.version}.*"
    readable = f"{piece.product}-{piece.version}-conda"
    host = {"platform": _CONDA_PLATFORMS[arch], "libc": target.facts["libc"]}
    return _fetched(piece, readable, [spec, channel], how="conda", spec=spec, channel=channel, **host)


def _from_git(piece: Artifact, repo: str, ref: str, target: Target) -> Artifact:
    commit = git.resolve(repo, ref, target.follow_branches)
    noted = {"note_commits_of": [".", "rocksdb"]} if piece.product == "facebook" else {}
    return _fetched(
        piece, f"{piece.product}-{commit[:12]}", commit, how="git", repo=repo, commit=commit, **noted
    )


def _from_url(piece: Artifact, url: str, sha256: str | None) -> Artifact:
    if sha256 is None and url.startswith("file:"):
        # A local file is cheap to look at, so one that was replaced is not mistaken for the old one.
        with Path(url2pathname(urlsplit(url).path)).open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return _fetched(
        piece, f"{piece.product}-url", sha256 or url, how="download", addresses=[url], sha256=sha256
    )


def _from_vendor(piece: Artifact, release: vendors.Release, sha256: str | None, target: Target) -> Artifact:
    keys = {f"{vendors.ORACLE_KEYS}/{name}": fingerprint for name, fingerprint in target.oracle_keys.items()}
    return _fetched(
        piece,
        f"{piece.product}-{piece.version}",
        sha256 or "vendor",
        how="download",
        addresses=[vendors.mirrored(address, target.mirror) for address in release.addresses],
        sha256=sha256,
        proof=release.proof,
        keys={vendors.mirrored(address, target.mirror): key for address, key in keys.items()},
    )
