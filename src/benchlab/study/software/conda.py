"""Packs a conda package and its libraries as one archive for a host."""

import asyncio
from pathlib import Path

import rattler
from rattler.exceptions import (
    GatewayError,
    InstallerError,
    InvalidChannelError,
    InvalidMatchSpecError,
    SolverError,
)

from benchlab.core.errors import LabError
from benchlab.core.paths import cache_folder
from benchlab.study.software.cache import pack

# conda writes the prefix into binaries. A fixed one gives every host the same file, and the same sha256.
_PREFIX = "/opt/benchlab"


def make(archive: Path, spec: str, channel: str, platform: str, libc: str) -> None:
    prefix = archive.with_name("prefix")
    try:
        asyncio.run(_install(prefix, spec, channel, rattler.Subdir(platform), libc))
    except (SolverError, InvalidMatchSpecError) as error:
        raise LabError(
            f"{channel} has no {spec} for {platform} with glibc {libc}: {str(error)[:600]}"
        ) from None
    except (GatewayError, InstallerError, InvalidChannelError) as error:
        raise LabError(f"cannot fetch {spec} from {channel}: {error}") from None
    pack(prefix, archive, leave_out=("*.a", "top/include", "top/share/man", "top/bin/*_embedded"))


def versions(package: str) -> list[str]:
    """Those that conda-forge has for x86-64."""
    gateway = rattler.Gateway(cache_folder() / "conda" / "repodata")
    try:
        found = asyncio.run(gateway.query(["conda-forge"], ["linux-64"], [package], recursive=False))
    except GatewayError as error:
        raise LabError(f"cannot list the releases of {package}; give them with --between: {error}") from None
    return [str(record.version) for records in found for record in records]


async def _install(prefix: Path, spec: str, channel: str, platform: rattler.Subdir, libc: str) -> None:
    cache = cache_folder() / "conda"
    host = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in (("__unix", "0"), ("__linux", "5.14"), ("__glibc", libc))
    ]
    records = await rattler.solve(
        [channel], [spec], rattler.Gateway(cache / "repodata"), [platform, "noarch"], virtual_packages=host
    )
    await rattler.install(
        records,
        prefix,
        cache / "packages",
        platform=platform,
        execute_link_scripts=False,
        show_progress=False,
        alternative_target_prefix=_PREFIX,
    )
