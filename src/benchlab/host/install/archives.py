"""Unpacks a tarball, and nothing outside its folder."""

from __future__ import annotations

import gzip
import lzma
import os
import tarfile
import zlib
from pathlib import Path, PurePosixPath

from ..lab import HostError


def extract(archive: Path, into: Path) -> None:
    into.mkdir(parents=True, exist_ok=True)
    into = into.resolve()
    try:
        with tarfile.open(archive) as tar:
            # Members are vetted here, as the standard filters are missing from some hosts' Python.
            tar.extraction_filter = lambda member, _path: member
            for member in tar:
                _vet(member, into)
                member.uid, member.gid, member.uname, member.gname = os.geteuid(), os.getegid(), "", ""
                member.mode = 0o755 if member.isdir() or member.mode & 0o100 else 0o644
                tar.extract(member, into)
            # tarfile stops quietly at a missing or bad header. Only padding may be left, and
            # reading it brings the compressor to its own checksum.
            if not tar.fileobj or set(tar.fileobj.read(1 << 24)) != {0}:
                raise tarfile.ReadError("no end-of-archive marker")
    except (tarfile.TarError, EOFError, KeyError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise HostError(f"the download is cut off, damaged or not a tarball ({cause})") from None


def _vet(member: tarfile.TarInfo, into: Path) -> None:
    if member.isdev():
        raise HostError(f"the tarball holds a device or pipe, {member.name}")
    for name in (member.name, member.linkname) if member.islnk() else (member.name,):
        # realpath follows any link that an earlier member has planted.
        if ".." in PurePosixPath(name).parts or not Path(os.path.realpath(into / name)).is_relative_to(into):
            raise HostError(f"the tarball would unpack outside its folder: {name}")


def top_folder(unpacked: Path) -> Path:
    """The one folder that a tarball wraps its content in, if it does."""
    entries = [entry for entry in unpacked.iterdir() if not entry.name.startswith(".")]
    wrapped = len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink()
    return entries[0] if wrapped and entries[0].name not in ("bin", "lib") else unpacked
