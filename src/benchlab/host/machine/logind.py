"""Keeps systemd-logind from killing the runner and the server when the SSH user logs out.

The user is excepted from KillUserProcesses. The lab's processes then stay in their session, under the
same limits as on any other host, and while one of them lives RemoveIPC leaves the user's memory alone.
Lingering would need them moved under the user's manager, whose OOM policies end a whole unit.
"""

from __future__ import annotations

import json
import pwd
import re
import time
from dataclasses import dataclass
from pathlib import Path

from ...core.json_files import read_json, write_json
from ...core.outcome import Diff, Outcome
from ..lab import HostError, Lab
from ..programs import output
from . import kernel_files

SAVED_FILE = "logind.json"
RELOAD_SECONDS = 20
# Under /run, so a reboot undoes it like the rest of the tuning.
_DROP_INS = "run/systemd/logind.conf.d"
_MANAGER = ("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")


@dataclass(frozen=True)
class Policy:
    kills_all: bool
    only_users: list[str]
    excluded_users: list[str]

    @property
    def spared(self) -> list[str]:
        """logind spares root only while the list is empty."""
        return self.excluded_users or ["root"]

    def kills(self, user: str) -> bool:
        return user not in self.spared and (user in self.only_users if self.only_users else self.kills_all)


def _policy() -> Policy:
    names = ("KillUserProcesses", "KillOnlyUsers", "KillExcludeUsers")
    printed = output("busctl", "--json=short", "get-property", *_MANAGER, *names)
    return Policy(*(json.loads(line)["data"] for line in printed.splitlines()))


def _session_user(system_root: Path) -> pwd.struct_passwd | None:
    """Who logged in, which sudo does not change. None outside a session of logind's."""
    groups = kernel_files.text(system_root / "proc/self/cgroup") or ""
    match = re.search(r"/user-(\d+)\.slice/session-\w+\.scope", groups)
    # A container may show the session in which it was started.
    return pwd.getpwuid(int(match[1])) if match and (system_root / "run/systemd/system").is_dir() else None


def kills_at_logout(system_root: Path) -> bool | None:
    """Whether the end of this session ends its processes. None where there is no logind to ask."""
    try:
        user = _session_user(system_root)
        return _policy().kills(user.pw_name) if user else None
    except (HostError, OSError, KeyError):
        return None


def spare(lab: Lab, system_root: str) -> Outcome[None]:
    """Needs root."""
    user = _session_user(Path(system_root))
    if user is None:
        raise HostError(
            "this task is in no login session of systemd-logind's; becoming root may have left it"
        )
    policy = _policy()
    needed = policy.kills(user.pw_name)
    diff = Diff({"spared": policy.spared}, {"spared": [*policy.spared, user.pw_name]})
    if lab.check_mode or not needed:
        return Outcome(None, needed, diff=diff)
    # Read last, since an empty setting in a later file would clear the list.
    drop_in = Path(system_root, _DROP_INS, f"zz-benchlab-{user.pw_uid}.conf")
    write_json(lab.state / SAVED_FILE, {"file": str(drop_in), "user": user.pw_name})
    drop_in.parent.mkdir(exist_ok=True)
    # The setting adds to the host's own list.
    names = [user.pw_name] if policy.excluded_users else ["root", user.pw_name]
    drop_in.write_text(
        f"# Removed by `benchlab teardown`.\n[Login]\nKillExcludeUsers={' '.join(names)}\n", encoding="utf-8"
    )
    if not _reload(user.pw_name, is_excluded=True):
        raise HostError(f"systemd-logind did not take up {drop_in}")
    warning = (
        f"This host kills a user's processes at logout. The lab has excepted {user.pw_name} from that, "
        "until `benchlab teardown` or a reboot (host_tuning_survive_logout)."
    )
    return Outcome(None, True, [warning], diff)


def restore(lab: Lab) -> Outcome[None]:
    saved = read_json(lab.state / SAVED_FILE)
    if not saved:
        return Outcome(None)
    diff = Diff(f"{saved['file']}\n", "")
    if lab.check_mode:
        return Outcome(None, True, diff=diff)
    drop_in, warnings = Path(saved["file"]), []
    drop_in.unlink(missing_ok=True)
    if drop_in.parent.is_dir() and not any(drop_in.parent.iterdir()):
        drop_in.parent.rmdir()
    if not _reload(saved["user"], is_excluded=False):
        warnings.append(
            f"{drop_in} is removed, but systemd-logind still has {saved['user']} in KillExcludeUsers."
        )
    (lab.state / SAVED_FILE).unlink()
    return Outcome(None, True, warnings, diff)


def _reload(user: str, is_excluded: bool) -> bool:
    """Have logind read its files again, and wait until it shows the change."""
    # `systemctl reload` works only from systemd 253 on.
    output("systemctl", "kill", "--kill-who=main", "--signal=HUP", "systemd-logind.service")
    deadline = time.monotonic() + RELOAD_SECONDS
    while (user in _policy().excluded_users) != is_excluded:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True
