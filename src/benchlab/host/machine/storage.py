"""The file system and the disks under a folder."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import Optional, TypedDict

from . import kernel_files


class RaidArray(TypedDict):
    name: str
    level: Optional[str]
    disks: Optional[int]
    degraded: bool
    sync_action: Optional[str]


class StorageFacts(TypedDict):
    filesystem: Optional[str]
    mount_options: Optional[str]
    device: Optional[str]
    device_model: Optional[str]
    disk_free_bytes: int
    raid: list[RaidArray]


def describe(folder: Path, system_root: Path) -> StorageFacts:
    folder = folder.resolve()
    mount = _mount(folder, system_root)
    device = _device(mount, system_root) if mount else None
    models = _models(system_root / "sys/class/block" / device) if device else set()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    return {
        "filesystem": mount.get("type"),
        "mount_options": mount.get("options"),
        "device": device,
        "device_model": ", ".join(sorted(models)) or None,
        "disk_free_bytes": shutil.disk_usage(existing).free,
        "raid": raid_arrays(system_root),
    }


def raid_arrays(system_root: Path) -> list[RaidArray]:
    """The software arrays. One without redundancy has no `sync_action`."""
    return [
        {
            "name": md.parent.name,
            "level": kernel_files.text(md / "level"),
            "disks": kernel_files.number(md / "raid_disks"),
            "degraded": bool(kernel_files.number(md / "degraded")),
            "sync_action": kernel_files.text(md / "sync_action"),
        }
        for md in sorted(system_root.glob("sys/block/md*/md"))
    ]


def _mount(folder: Path, system_root: Path) -> dict[str, str]:
    mounts = {}
    for line in kernel_files.lines(system_root / "proc/self/mountinfo"):
        mount, _, filesystem = line.partition(" - ")
        _, _, numbers, _, point, options = mount.split(" ")[:6]
        kind, source, more_options = filesystem.split(" ")[:3]
        point = re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), point)
        # A later mount on the same point hides the earlier one.
        mounts[Path(point)] = {
            "numbers": numbers,
            "type": kind,
            "source": source,
            "options": ",".join(dict.fromkeys(f"{options},{more_options}".split(","))),
        }
    return next((mounts[path] for path in (folder, *folder.parents) if path in mounts), {})


def _device(mount: dict[str, str], system_root: Path) -> str | None:
    rows = [line.split() for line in kernel_files.lines(system_root / "proc/diskstats")]
    names = {f"{row[0]}:{row[1]}": row[2] for row in rows}
    if mount["numbers"] in names or not mount["source"].startswith("/dev/"):
        return names.get(mount["numbers"])
    # Btrfs mounts carry made-up device numbers.
    source = (system_root / mount["source"].lstrip("/")).resolve().name
    return source if source in names.values() else None


def _models(block: Path) -> set[str]:
    """The models of the disks at the bottom of a partition, an array or a logical volume."""
    block = block.resolve()
    if (block / "partition").exists():
        return _models(block.parent)
    model = kernel_files.text(block / "device/model")
    return {model} if model else {name for member in block.glob("slaves/*") for name in _models(member)}
