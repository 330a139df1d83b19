"""Files a fetched archive, so that each attempt appears whole, and only once."""

import os
import re
import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

from benchlab.core.errors import LabError
from benchlab.results.folder import ResultsFolder


def attempt_number(attempt: Path) -> int:
    return int(attempt.name.removeprefix("attempt-"))


def attempts_in(folder: Path) -> list[Path]:
    """Under a host's folder, earlier attempts at a start first."""
    found = (path for path in folder.glob("round-*/*/attempt-*") if re.fullmatch(r"attempt-\d+", path.name))
    return sorted(found, key=lambda attempt: (attempt.parent, attempt_number(attempt)))


def file_archive(folder: ResultsFolder, host: str, archive: Path) -> list[Path]:
    """Returns the attempts that are new."""
    unpacked = archive.with_suffix(".unpacked")
    try:
        shutil.rmtree(unpacked, ignore_errors=True)  # left by an interrupted run, or absent
        _unpack(archive, unpacked)
        return _file_all(folder, host, unpacked)
    except (OSError, EOFError, tarfile.TarError) as error:
        raise LabError(
            f"cannot store the results in {folder.path}: {error}. Earlier results are safe, and the host "
            "still has the new ones. Make room if the disk is full, and run the same command"
        ) from error
    finally:
        shutil.rmtree(unpacked, ignore_errors=True)
        archive.unlink(missing_ok=True)


def file_copies(folder: ResultsFolder, host: str, source: Path) -> list[Path]:
    """As `file_archive`, from the host's part of another results folder."""
    if not source.is_dir():
        return []
    with tempfile.TemporaryDirectory(prefix=".incoming-", dir=folder.path) as copy:
        shutil.copytree(source, copy, dirs_exist_ok=True)
        return _file_all(folder, host, Path(copy))


def _file_all(folder: ResultsFolder, host: str, source: Path) -> list[Path]:
    with folder.locked():
        filed = [
            _file(each, folder.host(host) / each.parent.relative_to(source)) for each in attempts_in(source)
        ]
    return [attempt for attempt in filed if attempt]


def _unpack(archive: Path, target: Path) -> None:
    with tarfile.open(archive, "r|gz") as tar:
        for member in tar:
            name = PurePosixPath(member.name)
            if name.is_absolute() or ".." in name.parts or not (member.isfile() or member.isdir()):
                raise tarfile.TarError(f"{member.name} is not a plain file inside the archive")
            if source := tar.extractfile(member):
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                with (target / name).open("wb") as file:
                    shutil.copyfileobj(source, file)
                    file.flush()
                    # The host's copy is removed next.
                    os.fsync(file.fileno())


def _file(attempt: Path, start: Path) -> Path | None:
    start.mkdir(parents=True, exist_ok=True)
    job = (attempt / "job.json").read_bytes()
    if any(earlier.read_bytes() == job for earlier in start.glob("attempt-*/job.json")):
        return None
    numbers = [attempt_number(path) for path in start.iterdir() if re.fullmatch(r"attempt-\d+", path.name)]
    return attempt.rename(start / f"attempt-{max(numbers, default=0) + 1}")
