"""A data set on disk: a snapshot, and the working copy that a server runs on."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from ..lab import HostError, Json, Lab, read_json, write_json
from .trouble import DiskFullError


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _copy(lab: Lab, source: Path, target: Path) -> None:
    _remove(target)
    done = subprocess.run(
        ["cp", "--archive", "--reflink=auto", str(source), str(target)],
        capture_output=True,
        text=True,
        env={**os.environ, "LC_ALL": "C"},
    )
    if done.returncode:
        _remove(target)
        if "No space left" in done.stderr or "quota" in done.stderr:
            raise DiskFullError(lab.root)
        raise HostError(f"cannot copy the data set: {done.stderr.strip()[-400:]}")


def _sync_and_uncache(folder: Path) -> None:
    """No write-back may run into a measurement, and no variant may find a warmer page cache."""
    for path in _files(folder):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Data:
    def __init__(self, lab: Lab, key: str) -> None:
        self.lab = lab
        self.folder = lab.datasets / key
        self.work = self.folder / "work"
        self.snapshot = self.folder / "snapshot"
        self.error_log = self.folder / "load-error.log"
        self.load_log = self.folder / "load-sysbench.log"
        self._manifest = self.folder / "loaded.json"
        self._failure = self.folder / "failure.json"
        # Present only while the working copy is as good as the snapshot, so a crash needs no bookkeeping.
        self._unchanged = self.folder / "work.unchanged"

    @property
    def problem(self) -> str | None:
        """Why there is no snapshot."""
        if self._manifest.exists():
            return None
        return f"the data could not be loaded: {read_json(self._failure) or 'run `benchlab provision`'}"

    def begin_load(self, source: Data | None) -> None:
        """Start over, with an empty working copy or another build's files."""
        self._manifest.unlink(missing_ok=True)
        _remove(self.folder)
        self.folder.mkdir()
        if source:
            _copy(self.lab, source.snapshot, self.work)
        else:
            self.work.mkdir(mode=0o700)
        self._give_to_server()

    def finish_load(self, manifest: Json) -> None:
        _copy(self.lab, self.work, self.snapshot)
        _sync_and_uncache(self.snapshot)
        self.mark_unchanged()
        write_json(
            self._manifest, {**manifest, "bytes": sum(path.stat().st_size for path in _files(self.snapshot))}
        )

    def abandon_load(self, reason: str) -> None:
        self.drop_working_copy()
        _remove(self.snapshot)
        self.folder.mkdir(exist_ok=True)
        write_json(self._failure, reason)

    def check_out(self) -> bool:
        """Make the working copy ready for a server. True if it had to be restored."""
        restore = not self._unchanged.exists()
        self._unchanged.unlink(missing_ok=True)
        self._sync_folder()
        if restore:
            _copy(self.lab, self.snapshot, self.work)
        self._give_to_server()
        _sync_and_uncache(self.work)
        return restore

    def mark_unchanged(self) -> None:
        self._unchanged.touch()

    def drop_working_copy(self) -> None:
        self._unchanged.unlink(missing_ok=True)
        _remove(self.work)

    def _sync_folder(self) -> None:
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def _give_to_server(self) -> None:
        user = self.lab.server_user
        if self.work.stat().st_uid != user.pw_uid:
            for path in (self.work, *self.work.rglob("*")):
                os.lchown(path, user.pw_uid, user.pw_gid)
