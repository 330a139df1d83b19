"""A data set on disk: a snapshot, and the working copy that a server runs on."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from ...core.json_files import read_json, write_json
from ..lab import Lab
from ..records.evidence import Migrated
from . import folders


class Data:
    def __init__(self, lab: Lab, key: str) -> None:
        self.lab = lab
        self.folder = lab.datasets / key
        self.work = self.folder / lab.working_copy
        self.snapshot = self.folder / "snapshot"
        self.error_log = self.folder / "load-error.log"
        self.load_log = self.folder / "load-sysbench.log"
        self._manifest = self.folder / "loaded.json"
        self._failure = self.folder / "failure.json"
        # Present only while the working copy is as good as the snapshot, so a crash needs no bookkeeping.
        # A host may still have a work.unchanged, which was also left after writes that went unseen.
        self._unchanged = self.folder / f"{lab.working_copy}.as-loaded"

    @property
    def problem(self) -> str | None:
        """Why there is no snapshot."""
        if self._manifest.exists():
            return None
        return f"the data could not be loaded: {read_json(self._failure) or 'run `benchlab provision`'}"

    @property
    def loaded_rows(self) -> dict[str, int]:
        """By schema.table."""
        return dict(read_json(self._manifest)["rows"])

    @property
    def databases(self) -> list[str]:
        """A dump may have made more than its workload names."""
        return list(dict.fromkeys(table.partition(".")[0] for table in self.loaded_rows))

    @property
    def origin(self) -> str:
        """The same for all data sets that come from one load."""
        return str(read_json(self._manifest).get("origin", self.folder.name))

    @property
    def size_bytes(self) -> int:
        return int(read_json(self._manifest)["bytes"])

    @property
    def migrated(self) -> Migrated | None:
        return cast("Migrated | None", read_json(self._manifest).get("migrated"))

    def was_written_by(self, binaries: list[str]) -> bool:
        return bool((read_json(self._manifest) or {}).get("binaries") == binaries)

    def was_last_written_by(self, binary: str) -> bool:
        return bool(read_json(self._manifest)["binaries"][-1] == binary)

    def remove(self) -> None:
        self._manifest.unlink(missing_ok=True)
        folders.remove(self.folder)

    def begin_load(self, source: Data | None) -> None:
        """Start over, with an empty working copy or another build's files."""
        self.remove()
        self.folder.mkdir()
        if source:
            folders.mirror(self.lab, source.snapshot, self.work)
        else:
            self.work.mkdir(mode=0o700)
        self._give_to_server()

    def finish_load(self, manifest: Mapping[str, object]) -> None:
        folders.mirror(self.lab, self.work, self.snapshot)
        folders.sync_and_uncache(self.snapshot)
        self.mark_unchanged()
        size = sum(path.stat().st_size for path in folders.files(self.snapshot))
        write_json(self._manifest, {**manifest, "bytes": size})

    def abandon_load(self, reason: str) -> None:
        self.drop_working_copy()
        folders.remove(self.snapshot)
        self.folder.mkdir(exist_ok=True)
        write_json(self._failure, reason)

    def check_out(self) -> bool:
        """Make the working copy ready for a server. True if it had to be restored."""
        restore = not self._unchanged.exists()
        for marker in self.folder.glob(f"{self.work.name}.*"):
            marker.unlink()
        self._sync_folder()
        if restore:
            folders.mirror(self.lab, self.snapshot, self.work)
        elif _doublewrite_files(self.work) != _doublewrite_files(self.snapshot):
            self._restore_doublewrite_files()
        self._give_to_server()
        folders.sync_and_uncache(self.work)
        return restore

    def _restore_doublewrite_files(self) -> None:
        """mysqld sizes them by its options. The next one reads them whole, which moves its RSS by 25 MiB."""
        for name in _doublewrite_files(self.work):
            (self.work / name).unlink()
        for name in _doublewrite_files(self.snapshot):
            shutil.copy(self.snapshot / name, self.work)
            os.chown(self.work / name, self.lab.server_user.pw_uid, self.lab.server_user.pw_gid)

    def mark_unchanged(self) -> None:
        self._unchanged.touch()

    def drop_working_copy(self) -> None:
        self._unchanged.unlink(missing_ok=True)
        folders.remove(self.work)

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


def _doublewrite_files(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.glob("*dblwr")}
