"""The control node's archives: each is made once, however many hosts ask at the same time."""

import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from filelock import FileLock

from benchlab.core.names import digest
from benchlab.core.paths import cache_folder


def archive_path(recipe: object) -> Path:
    return cache_folder() / "archives" / digest(recipe)


def fill(archive: Path, make: Callable[[Path], None]) -> bool:
    """True if the archive is new. `make(path)` writes it in a scratch folder, and raises if it is no good."""
    archive.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(archive.with_suffix(".lock")):
        if archive.exists():
            return False
        with tempfile.TemporaryDirectory(dir=archive.parent, prefix="partial-") as scratch:
            make(Path(scratch) / "archive")
            (Path(scratch) / "archive").rename(archive)
    return True


def pack(folder: Path, archive: Path, leave_out: tuple[str, ...]) -> None:
    def keep(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if any(PurePosixPath(member.name).match(pattern) for pattern in leave_out) else member

    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        tar.add(folder, "top", filter=keep)
