"""Warnings from what the servers really had. Each variant's variables are read once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from benchlab.core.option_names import variable_name
from benchlab.host.proof.options import PASSED_OVER
from benchlab.plan.cell_phrases import listed
from benchlab.plan.jobs import cpus
from benchlab.plan.warnings.planned_servers import lab_variables
from benchlab.plan.warnings.same_server import Got, ServerSetup, findings, options_in, setup
from benchlab.results.model import Measurement, Study
from benchlab.stats.cells import Cell, Key, key_of
from benchlab.stats.pairing import Pair
from benchlab.stats.warnings import turned_off
from benchlab.stats.warnings.warnings import Rank, RankedWarning


@dataclass(frozen=True)
class _Server:
    setup: ServerSetup
    turned_off: list[turned_off.Feature]
    numa_interleave: str | None


class Servers:
    """Of the variants that have an `ok` measurement with its variables."""

    def __init__(self, studies: tuple[Study, ...], cells: list[Cell]) -> None:
        firsts: dict[tuple[int, Key], tuple[Cell, Measurement]] = {}
        for cell in cells:
            if m := next((m for m in cell.ok if m.proven), None):
                firsts.setdefault(self._key(cell), (cell, m))
        named = {
            variable_name(option) for _, m in firsts.values() for option in options_in(m.labels, m.meaning)
        }
        self._smoke = studies[0].smoke
        self._alike: dict[object, str] = {}
        self._servers: dict[tuple[int, Key], _Server] = {}
        for key, (cell, m) in firsts.items():
            if variables := m.details.server_variables():
                got = _got(studies[cell.study], m, variables)
                self._servers[key] = _Server(
                    setup(cell.variant, m.labels, m.meaning, got, named),
                    turned_off.by_the_lab(m, variables),
                    variables.get("innodb_numa_interleave"),
                )

    @staticmethod
    def _key(cell: Cell) -> tuple[int, Key]:
        return cell.study, key_of(cell.variant)

    def numa_interleave(self, cell: Cell) -> str | None:
        server = self._servers.get(self._key(cell))
        return server.numa_interleave if server else None

    def why_alike(self, new: Cell, old: Cell) -> str:
        """Says if their labels promise a difference that their servers did not have."""
        sides = (self._key(old), self._key(new))
        if sides not in self._alike:
            setups = [self._servers[key].setup for key in dict.fromkeys(sides) if key in self._servers]
            found = findings(setups, "gave", self._smoke)
            self._alike[sides] = next((each.headline for each in found if each.headline), "")
        return self._alike[sides]

    def axes_without_effect(self, pairs: list[Pair]) -> Iterator[RankedWarning]:
        # One variant in two studies is meant to be the same server.
        setups = {
            (key, server.setup.server, *server.setup.asked.values()): server.setup
            for (_, key), server in self._servers.items()
        }
        voids = any(pair.old and self.why_alike(pair.new, pair.old) for pair in pairs)
        for found in findings(list(setups.values()), "gave", self._smoke):
            text = re.sub(r"^the ", "The ", found.text) + "."
            yield RankedWarning(Rank.VOIDS if found.headline and voids else Rank.SKEWS, text)

    def hidden_by_the_lab(self, pairs: list[Pair], two_studies: bool) -> Iterator[RankedWarning]:
        """Only for an upgrade: two builds, or two studies."""
        sides = {
            self._key(side)
            for pair in pairs
            if pair.old and (two_studies or pair.old.labels.get("build") != pair.new.labels.get("build"))
            for side in (pair.old, pair.new)
        }
        off = {feature for key in sides & self._servers.keys() for feature in self._servers[key].turned_off}
        if features := [feature for feature in turned_off.FEATURES if feature in off]:
            example = next((f", such as {each.hides}" for each in features if each.hides), "")
            switches: dict[str, list[str]] = defaultdict(list)
            for feature in features:
                switches[feature.section].append(feature.switch)
            how = " and ".join(f"`{section}: {{{', '.join(keys)}}}`" for section, keys in switches.items())
            yield RankedWarning(
                Rank.LIMITS,
                f"The lab turned off {listed([each.name for each in features])}. That can hide a "
                f"regression{example}. To turn on what you use in production, add it to the matrix: {how}.",
            )


def _got(study: Study, m: Measurement, variables: Mapping[str, str]) -> Got:
    facts = study.facts.get(m.host, {})
    known = {**variables, **lab_variables(study.matrix, m.labels.get("engine", "innodb"))}
    if nodes := facts.get("numa_nodes"):
        known["lab.numa_nodes"] = str(nodes)
    said = " ".join(warning.text for warning in m.warnings if warning.kind == PASSED_OVER)
    lacking = {variable_name(word) for word in re.findall(r"[\w.]*\w", said.lower().replace("-", "_"))}
    return Got(
        known,
        _cpus(study, m),
        m.notes.get("server_sha256"),
        m.notes.get("allocator_sha256"),
        lacking - variables.keys(),
    )


def _cpus(study: Study, m: Measurement) -> str:
    asked, topology = m.labels.get("cpus", "all"), study.facts.get(m.host, {}).get("topology")
    if not topology or m.life:
        return asked
    try:
        for_client = None if "client.host" in m.meaning else m.meaning.get("client.cpus")
        chosen, _ = cpus.choose(topology, asked, for_client)
    except cpus.ImpossibleError:  # the host has lost CPUs since
        return asked
    return str(sorted(chosen or (each["cpu"] for each in topology)))
