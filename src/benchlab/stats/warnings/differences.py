"""What else differs between the two sides, and may be the true cause of a verdict."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from benchlab.host.records.running import AS_FOUND
from benchlab.matrix.schema import Matrix
from benchlab.plan import meaning
from benchlab.plan.cell_phrases import listed, values_by_axis
from benchlab.plan.warnings.same_server import IDENTITY
from benchlab.results.model import StoredFacts, Study
from benchlab.stats.cells import Cell, spell
from benchlab.stats.pairing import Pair
from benchlab.stats.warnings import turned_off

_NOTES = {
    "thp": "transparent huge pages (THP)",
    "sysbench_version": "sysbench version",
    "distribution": "distribution of keys",
    "tls_cipher": "TLS cipher",
    "generator": "the load generator",
}
_AS_AXES = {"client.rate": "rate", "dataset.rows": "rows"}
_FACTS = (
    *("kernel", "os_name", "libc", "thp", "governor", "turbo", "smt", "cpu_model", "cpu_count"),
    *("memory_bytes", "filesystem", "device", "raid", "vendor", "model", "arch", "mount_options"),
    *("swappiness", "numa_balancing", "thp_defrag", "numa_nodes", "swap_bytes", "hugepage_bytes"),
)


@dataclass(frozen=True)
class VariableChanges:
    old_build: str
    new_build: str
    changed: dict[str, tuple[str, str]]
    removed: list[str]
    added: list[str]


class Difference(NamedTuple):
    cause: str  # those of one cause share a line
    what: str
    old: str
    new: str


def _differs(cause: str, what: str, old: object, new: object) -> Difference:
    return Difference(cause, what, str(old), str(new))


def in_words(found: Iterable[Difference | str]) -> Iterator[str]:
    causes: dict[str, dict[str, dict[str, None]]] = {}
    for each in dict.fromkeys(found):
        if isinstance(each, str):
            yield each
        else:
            causes.setdefault(each.cause, {}).setdefault(each.what, {})[f"{each.old} against {each.new}"] = (
                None
            )
    for differences in causes.values():
        parts = [f"in {what}: {listed(values, 3)}" for what, values in differences.items()]
        yield f"The sides differ {'; '.join(parts)}."


def between_cells(pairs: list[Pair], compared: Collection[str]) -> Iterator[Difference | str]:
    mixed: dict[str, None] = {}
    for pair in pairs:
        if pair.old and pair.old.ok and pair.new.ok:
            yield from _between(pair.old, pair.new, compared)
            if _mixes_work(pair.old, pair.new) and "workload" not in compared:
                mixed[pair.new.axes["workload"]] = None
    if mixed:
        yield (
            f"Runs of the workload{'s' if len(mixed) > 1 else ''} {listed(mixed)} differ in queries per "
            "transaction, so they did different work."
        )


def out_of_turn(pairs: list[Pair]) -> Iterator[str]:
    """Pairing by round cancels drift only where the two sides of a round ran together."""
    apart = [pair for pair in pairs if not pair.took_turns]
    if apart:
        values = values_by_axis(side.axes for pair in pairs for side in (pair.new, pair.old) if side)
        first = spell({axis: value for axis, value in apart[0].new.axes.items() if len(values[axis]) > 1})
        yield (
            f"{len(apart):,} of {len(pairs):,} cells did not take turns with the baseline (the first is "
            f"{first}), as when a variant is added later or measured again. The host's speed may have "
            "changed in between, and the intervals do not allow for that, so false alarms are more likely "
            "than 1 in 20."
        )


def _between(old: Cell, new: Cell, compared: Collection[str]) -> Iterator[Difference | str]:
    allocator = old.labels.get("allocator")
    same_name = allocator and allocator == new.labels.get("allocator")
    notes = _NOTES | ({"allocator_version": f"the version of {allocator}"} if same_name else {})
    if old.ok[0].life or new.ok[0].life:
        notes["connection"] = "how the load connects"
    for note, what in notes.items():
        before, after = old.notes(note), new.notes(note)
        if before and after and len(before | after) > 1:
            yield _differs(
                "host" if note == "thp" else note,
                what,
                " and ".join(sorted(before)),
                " and ".join(sorted(after)),
            )
    series = {version[:3] for side in (old, new) for version in side.notes("sysbench_version")}
    if "1.1" in series and len(series) > 1 and not (old.notes("distribution") and new.notes("distribution")):
        yield "sysbench 1.1 changed the default distribution of keys, and the logs do not say which was used."
    # Each of these sets other axes by design.
    if any(axis in compared or old.axes.get(axis) != new.axes.get(axis) for axis in ("config", "my_cnf")):
        return
    old_labels, new_labels = old.labels, new.labels
    for axis in {**old_labels, **new_labels}:
        values = {old_labels.get(axis), new_labels.get(axis)}
        if axis not in (*compared, "host") and len(values) > 1 and AS_FOUND not in values:
            yield _differs("axes", axis, old_labels.get(axis, "unset"), new_labels.get(axis, "unset"))


def _mixes_work(old: Cell, new: Cell) -> bool:
    sizes = [m.metrics["qps"] / m.metrics["tps"] for m in (*old.ok, *new.ok) if m.metrics.get("tps")]
    return bool(sizes) and max(sizes) > 1.1 * min(sizes)


def between_studies(old: Study, new: Study) -> Iterator[Difference | str]:
    hosts = [", ".join(sorted({m.host for m in study.measurements})) for study in (old, new)]
    if hosts[0] != hosts[1]:
        yield _differs("host", "host", *hosts)
    yield from _of_hosts("", *(list(study.facts.values()) for study in (old, new)))
    load_hosts = ([each["load_host"] for each in s.facts.values() if "load_host" in each] for s in (old, new))
    yield from _of_hosts("the load host's ", *load_hosts)
    if old.matrix and new.matrix:
        was, now = _settings(old.matrix), _settings(new.matrix)
        for name in {**was, **now}:
            is_an_axis = name in _AS_AXES and _AS_AXES[name] in {*old.matrix.axes, *new.matrix.axes}
            if was.get(name) != now.get(name) and not is_an_axis:
                yield _differs("matrix", name, was.get(name, "unset"), now.get(name, "unset"))
        redefined = [
            f"{section}.{name}"
            for section in ("allocators", "workloads", "configs")
            for name in getattr(old.matrix, section)
            if name in getattr(new.matrix, section) and _is_redefined(old.matrix, new.matrix, section, name)
        ]
        if redefined:
            yield f"The studies define {listed(redefined)} differently."


def _of_hosts(whose: str, *sides: list[StoredFacts]) -> Iterator[Difference]:
    for fact in _FACTS:
        before, after = (
            sorted({str(value) for facts in side if (value := facts.get(fact)) is not None}) for side in sides
        )
        if before and after and before != after:
            yield _differs("host", whose + _NOTES.get(fact, fact), " and ".join(before), " and ".join(after))


def _is_redefined(old: Matrix, new: Matrix, section: str, name: str) -> bool:
    if section != "workloads":
        return bool(getattr(old, section)[name] != getattr(new, section)[name])
    was, now = (meaning.of_workload(matrix, name) for matrix in (old, new))
    return all(meaning.changed_keys(matrix, was, now) for matrix in (old, new))


def _settings(matrix: Matrix) -> dict[str, object]:
    dumped = matrix.model_dump(mode="json")
    flat = {key: dumped[key] for key in ("events", "mutex_waits", "profile")} | {"duration": matrix.seconds}
    for section in ("dataset", "client", "warmup", "mysqld"):
        flat |= {f"{section}.{key}": value for key, value in dumped[section].items()}
    if file := matrix.my_cnf:
        flat |= {f"my_cnf.{line.name}": line.value or "ON" for line in file.lines if not line.set_aside}
    return {key: value for key, value in flat.items() if value is not None}


def variable_changes(pairs: list[Pair], two_studies: bool) -> list[VariableChanges]:
    """For each two builds that were compared, from the cells that are most alike otherwise."""
    closest: dict[tuple[str, str], tuple[int, Cell, Cell]] = {}
    for pair in pairs:
        old, new = pair.old, pair.new
        if old and old.ok and new.ok and old.ok[0].proven and new.ok[0].proven:
            builds = old.labels.get("build", ""), new.labels.get("build", "")
            apart = len(old.labels.items() ^ new.labels.items())
            if (two_studies or builds[0] != builds[1]) and (
                builds not in closest or apart < closest[builds][0]
            ):
                closest[builds] = apart, old, new
    changes = []
    for builds, (_, old, new) in closest.items():
        before, after = _without_the_labs(old, new)
        if before and after:
            removed, added = sorted(before.keys() - after.keys()), sorted(after.keys() - before.keys())
            changes.append(VariableChanges(*builds, _changed(before, after), removed, added))
    return changes


def changed_variables(old: Cell, new: Cell) -> dict[str, tuple[str, str]]:
    return _changed(*_without_the_labs(old, new))


def _without_the_labs(*sides: Cell) -> list[dict[str, str]]:
    """Each version turns TLS off in its own way, which is no change that an upgrade makes."""
    shown = [side.ok[0].details.server_variables() for side in sides]
    off = [turned_off.by_the_lab(side.ok[0], each) for side, each in zip(sides, shown, strict=True)]
    pattern = re.compile("|".join(feature.variables for feature in off[0] if feature in off[1]))
    return [{name: value for name, value in each.items() if not pattern.fullmatch(name)} for each in shown]


def _changed(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    return {
        name: (before[name], after[name])
        for name in sorted(before.keys() & after.keys())
        if before[name] != after[name]
        and not IDENTITY.fullmatch(name)
        and not (before[name].startswith("/") and after[name].startswith("/"))
    }
