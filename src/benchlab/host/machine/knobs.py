"""The kernel settings that the lab records and tunes, and the files that hold them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

from . import kernel_files
from .kernel_files import CPU_FOLDER

Value = Union[bool, int, str]

THP_FOLDER = "sys/kernel/mm/transparent_hugepage"


@dataclass(frozen=True)
class Place:
    """One of the places where a kernel may keep a knob. `{cpu}` stands for each online CPU."""

    pattern: str
    meanings: Mapping[str, Value] = field(default_factory=dict)
    parse: Callable[[str], Value] = str

    def files(self, system_root: Path) -> list[Path]:
        names = dict.fromkeys(self.pattern.format(cpu=cpu) for cpu in kernel_files.online_cpus(system_root))
        # CPUs that share a frequency policy link to the same file.
        paths = dict.fromkeys((system_root / name).resolve() for name in names)
        return [path for path in paths if kernel_files.text(path) not in (None, "notimplemented")]

    def value(self, word: str) -> Value:
        return self.meanings[word] if word in self.meanings else self.parse(word)

    def word(self, value: Value) -> str:
        return next((word for word, meaning in self.meanings.items() if meaning == value), str(value))


_ON_IS_1 = {"1": True, "0": False}
_SMT_WORDS = {"on": True, "off": False, "forceoff": False, "notsupported": False}

# The first place that the host has is the one that counts. SMT leads, since it decides which CPUs exist.
KNOBS = {
    "smt": [Place(f"{CPU_FOLDER}/smt/control", _SMT_WORDS)],
    "governor": [Place(CPU_FOLDER + "/cpu{cpu}/cpufreq/scaling_governor")],
    "turbo": [
        Place(f"{CPU_FOLDER}/intel_pstate/no_turbo", {"0": True, "1": False}),
        Place(f"{CPU_FOLDER}/cpufreq/boost", _ON_IS_1),
        Place(CPU_FOLDER + "/cpu{cpu}/cpufreq/boost", _ON_IS_1),
    ],
    "thp": [Place(f"{THP_FOLDER}/enabled")],
    "swappiness": [Place("proc/sys/vm/swappiness", parse=int)],
    # 2 and 3 are the memory-tiering modes.
    "numa_balancing": [Place("proc/sys/kernel/numa_balancing", _ON_IS_1, int)],
}


def locate(knob: str, system_root: Path) -> Place | None:
    return next((place for place in KNOBS[knob] if place.files(system_root)), None)


def write(path: Path, word: str) -> None:
    path.write_text(word, encoding="utf-8")


def read(knob: str, system_root: Path) -> Value | None:
    """The knob's value, or None if the host lacks it. CPUs that differ give `performance,powersave`."""
    place = locate(knob, system_root)
    if place is None:
        return None
    words = map(kernel_files.selected, place.files(system_root))
    values = {place.value(word) for word in words if word is not None}
    return values.pop() if len(values) == 1 else ",".join(sorted(str(value).lower() for value in values))
