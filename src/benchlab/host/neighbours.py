"""Finds a lab with another benchlab_root on this machine, such as another SSH user's."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

from . import lease, processes
from .lab import HostError, Lab

# A lab names its my.cnf after the lease.
_LAB_SERVER = re.compile(r"\0--defaults-file=([^\0]+)/conf/(?:[0-9a-f]{32}|up|provision)\.cnf\0")


def machine() -> str:
    """The same under every name of one host. Containers share a boot, but not their process ids."""
    return f"{processes.boot_id()}/{Path('/proc/self/ns/pid').readlink()}"


def refuse_if_at_work(lab: Lab) -> None:
    """Goes by running servers, since another user's lease can be neither relied on nor freed."""
    for root in sorted(_roots_with_a_server()):
        if os.path.realpath(root) != os.path.realpath(lab.root):
            holder = None
            with contextlib.suppress(PermissionError):
                holder = lease.holder(Lab(root))
            raise HostError(
                f"the host is in use by {holder['description'] if holder else 'another lab'}, under {root}. "
                "Let that finish, or set benchlab_share_host if the two may disturb each other"
            )


def _roots_with_a_server() -> set[str]:
    roots = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            roots.update(_LAB_SERVER.findall(os.fsdecode((process / "cmdline").read_bytes())))
    return roots
