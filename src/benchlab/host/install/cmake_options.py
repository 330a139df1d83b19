"""What a server's source has to be told, and given, before CMake will configure it."""

from __future__ import annotations

import re
from pathlib import Path

from ...core.json_files import read_json
from .artifact import Artifact

# The control node leaves .git out of the source, and puts this file in: each commit's hash and date.
COMMITS_FILE = ".benchlab-commits.json"

_COMMON = (
    "-DCMAKE_BUILD_TYPE=Release",
    "-DWITH_SSL=system",
    "-DWITH_UNIT_TESTS=OFF",
    "-DINSTALL_MYSQLTESTDIR=",
)
# WITH_JEMALLOC and WITH_TCMALLOC stay off: an allocator that is linked in cannot be varied.
_MYSQL = (
    "-DWITH_ZLIB=bundled",
    "-DWITH_NUMA=ON",
    "-DWITH_ROUTER=OFF",
    "-DMYSQL_MAINTAINER_MODE=0",
    "-DFORCE_UNSUPPORTED_COMPILER=ON",
)
_BY_FLAVOR = {
    "mysql": _MYSQL,
    "percona": (
        *_MYSQL,
        "-DWITH_ROCKSDB=ON",
        "-DWITH_AUTHENTICATION_LDAP=OFF",
        "-DWITH_PERCONA_AUTHENTICATION_LDAP=OFF",
    ),
    "facebook": (*_MYSQL, "-DWITH_LZ4=system", "-DWITH_ZSTD=system"),
    "mariadb": ("-DMYSQL_MAINTAINER_MODE=NO", "-DWITH_JEMALLOC=no"),
}


def options(artifact: Artifact, source: Path) -> list[str]:
    """The user's come last, so they win."""
    found = [*_COMMON, *_BY_FLAVOR[artifact.product]]
    if _takes_boost(source):
        # A folder of the user's may be empty, and meant for CMake's own download.
        found.append(
            "-DDOWNLOAD_BOOST=ON" if _names_boost(artifact) else f"-DWITH_BOOST={boost_folder(source)}"
        )
    if artifact.product == "facebook" and not (source / ".git").is_dir():
        found += _commit_options(source)
    return [*found, *artifact.options]


def boost_folder(source: Path) -> Path:
    """Where Oracle's mysql-boost tarballs keep it."""
    return source / "boost"


def missing_boost(artifact: Artifact, source: Path) -> str | None:
    """The version of Boost that the source asks for, unless it or the user supplies one."""
    if artifact.kind != "build" or not _takes_boost(source) or _names_boost(artifact):
        return None
    text = (source / "cmake/boost.cmake").read_text(encoding="utf-8", errors="replace")
    named = re.search(r'^\s*SET\s*\(\s*BOOST_PACKAGE_NAME\s+"?(boost_(\d+_\d+_\d+))', text, re.M | re.I)
    folder = boost_folder(source)
    if not named or any(folder.glob(f"{named[1]}*")) or (folder / "boost/version.hpp").is_file():
        return None
    return named[2].replace("_", ".")


def _takes_boost(source: Path) -> bool:
    return (source / "cmake/boost.cmake").is_file() and not (source / "extra/boost").is_dir()


def _names_boost(artifact: Artifact) -> bool:
    return any(option.startswith("-DWITH_BOOST=") for option in artifact.options)


def _commit_options(source: Path) -> list[str]:
    """FB MySQL compiles these in, and without them needs a .git folder. A tarball has no commit to tell."""
    commits = read_json(source / COMMITS_FILE) or {}
    found = []
    for name, folder in (("MYSQL", "."), ("ROCKSDB", "rocksdb")):
        commit, date = commits.get(folder, ("unknown", "unknown"))
        found += [f"-D{name}_GITHASH={commit}", f"-D{name}_GITDATE={date}"]
    return found
