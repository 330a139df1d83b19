"""Compiles a server with CMake, and an allocator or sysbench with autotools."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path

from ..lab import HostError, Lab
from . import cmake_options
from .artifact import Artifact

_BYTES_PER_JOB = 2 << 30
_TELLING = re.compile(r"CMake Error|\berror:|undefined reference|\*\*\* |Killed|No space left|not found$")


def is_source(artifact: Artifact, tree: Path) -> bool:
    marks = ("CMakeLists.txt",) if artifact.kind == "build" else ("configure", "configure.ac")
    return any((tree / mark).is_file() for mark in marks)


def compile_source(lab: Lab, artifact: Artifact, source: Path, work: Path) -> Path:
    """Compile for the artifact's final place, and return the folder to move there."""
    prefix, destination = artifact.home(lab), work / "installed"
    steps = (_cmake_steps if artifact.kind == "build" else _autotools_steps)(
        artifact, source, prefix, destination
    )
    log = lab.root / "logs" / f"{artifact.folder}.log"
    log.parent.mkdir(exist_ok=True)
    # The ceiling keeps a build's version stamp from coming out of a repository above the lab's root.
    env = {**os.environ, "LC_ALL": "C", "GIT_CEILING_DIRECTORIES": str(work)}
    with log.open("wb", buffering=0) as file:
        for step in steps:
            file.write(f"$ {' '.join(step)}\n".encode())
            start = file.tell()
            if subprocess.call(step, cwd=source, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file):
                lines = _telling_lines(log.read_bytes()[start:].decode(errors="replace"))
                raise HostError(f"compiling failed:\n{lines}\nThe whole log is {log} on the host.")
    return destination / prefix.relative_to("/")


def _jobs() -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(len(os.sched_getaffinity(0)), memory // _BYTES_PER_JOB))


def _cmake_steps(artifact: Artifact, source: Path, prefix: Path, destination: Path) -> list[list[str]]:
    # The tree's own name is unknown, so the objects' folder is named after it.
    objects = f"{source}.objects"
    options = [*cmake_options.options(artifact, source), f"-DCMAKE_INSTALL_PREFIX={prefix}"]
    return [
        ["cmake", "-S", str(source), "-B", objects, *options],
        ["cmake", "--build", objects, "--parallel", str(_jobs())],
        ["env", f"DESTDIR={destination}", "cmake", "--install", objects],
    ]


def _autotools_steps(artifact: Artifact, source: Path, prefix: Path, destination: Path) -> list[list[str]]:
    generate = ["autoconf"] if artifact.product == "jemalloc" else ["sh", "autogen.sh"]
    options = ["--enable-minimal"] if artifact.product == "tcmalloc" else []
    build, install = (
        ("build_lib_shared", "install_lib_shared") if artifact.product == "jemalloc" else ("all", "install")
    )
    return [
        *([] if (source / "configure").is_file() else [generate]),
        ["./configure", *options, *artifact.options, f"--prefix={prefix}"],
        ["make", f"--jobs={_jobs()}", build],
        # As an argument, since jemalloc's Makefile overrides the environment's.
        ["make", install, f"DESTDIR={destination}"],
    ]


def _telling_lines(printed: str) -> str:
    """The first error and what follows it: later ones are mostly its echoes."""
    lines = [line[:300] for line in printed.splitlines() if line.strip()]
    first = next((index for index, line in enumerate(lines) if _TELLING.search(line)), max(0, len(lines) - 8))
    return "\n".join(lines[first : first + 8])
