"""Resolves a git ref, and packs its commit, with submodules, as a source tarball."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from benchlab.core.errors import LabError
from benchlab.core.names import digest
from benchlab.core.paths import cache_folder
from benchlab.host.install.cmake_options import COMMITS_FILE
from benchlab.study.software.cache import pack


def resolve(repo: str, ref: str, follow_branches: bool) -> str:
    """The commit that a ref names. A tag or commit that was seen before needs no network."""
    with _clone(repo) as clone:
        tag, branch, commit = _meanings(clone, ref)
        if not (tag or branch or commit) or (branch and not tag and follow_branches):
            _git(clone, "fetch", "--quiet", "--tags", "--force", "--prune", "--filter=blob:none", "origin")
            tag, branch, commit = _meanings(clone, ref)
    found = tag or branch or commit
    if not found:
        raise LabError(f"{repo} has no branch, tag or commit {ref!r}")
    return found


def line_of_commits(repo: str, first: str, last: str) -> list[str]:
    """From one ref to a later one, by first parents, so that a merge counts as one commit."""
    old, new = (resolve(repo, ref, follow_branches=True) for ref in (first, last))
    with _clone(repo) as clone:
        if _run(clone, "merge-base", "--is-ancestor", old, new).returncode:
            raise LabError(f"{first} is not an ancestor of {last} in {repo}")
        line = _git(clone, "rev-list", "--first-parent", f"{old}..{new}").split()
        descendants = set(_git(clone, "rev-list", "--ancestry-path", f"{old}..{new}").split())
    return [old, *(commit for commit in reversed(line) if commit in descendants)]


def make(archive: Path, repo: str, commit: str, note_commits_of: Sequence[str] = ()) -> None:
    """`note_commits_of` names the checkout's folders whose hash and date the build asks for."""
    with _clone(repo) as clone:
        _git(clone, "checkout", "--quiet", "--force", "--detach", commit)
        _git(clone, "submodule", "--quiet", "sync", "--recursive")
        _git(clone, "submodule", "--quiet", "update", "--init", "--recursive", "--force")
        _git(clone, "clean", "-ffdxq")
        if note_commits_of:
            commits = {
                folder: _git(clone / folder, "log", "-1", "--no-show-signature", "--format=%H %cI").split()
                for folder in note_commits_of
                if (clone / folder / ".git").exists()
            }
            (clone / COMMITS_FILE).write_text(json.dumps(commits))
        pack(clone, archive, leave_out=(".git",))


@contextmanager
def _clone(repo: str) -> Iterator[Path]:
    clone = cache_folder() / "git" / digest(repo)
    clone.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(clone.with_suffix(".lock")):
        if not clone.exists():
            # Not `git clone`: a first fetch that is cut off must leave something that the next can use.
            fresh = clone.with_suffix(".new")
            _git(clone.parent, "init", "--quiet", str(fresh))
            _git(fresh, "config", "remote.origin.url", repo)
            _git(fresh, "config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
            fresh.rename(clone)
        yield clone


def _meanings(clone: Path, ref: str) -> tuple[str, str, str]:
    """The ref as a tag, a branch and a commit. Names such as HEAD would mean something in our clone only."""
    commit = _commit(clone, ref) if re.fullmatch(r"[0-9a-fA-F]{4,64}", ref) else ""
    return _commit(clone, f"refs/tags/{ref}"), _commit(clone, f"refs/remotes/origin/{ref}"), commit


def _commit(clone: Path, name: str) -> str:
    return _run(clone, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").stdout.strip()


def _git(folder: Path, *arguments: str) -> str:
    done = _run(folder, *arguments)
    if done.returncode:
        raise LabError(f"git {arguments[0]} failed: {done.stderr.strip()[-600:]}")
    return done.stdout


def _run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    except FileNotFoundError:
        raise LabError("`source: git` needs git on the control node") from None
