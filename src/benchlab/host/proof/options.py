"""Proves each line of my.cnf: by its variable, or else by its effect."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.option_names import CUMULATIVE, OFF, PLUGIN_LISTS, is_negated, variable_name
from ..records.evidence import Evidence
from ..records.instance import ExpectedOption
from . import option_values, server_words
from .check import Check, check

PASSED_OVER = "passed over"
ADJUSTED = "the server adjusted this value of your my.cnf"
INSTRUMENT = "performance_schema_instrument"
CONSUMER = "performance_schema_consumer_"
_RENAMED = {
    "transaction_isolation": "tx_isolation",
    "transaction_read_only": "tx_read_only",
    "default_time_zone": "time_zone",
    "memlock": "locked_in_memory",
}


def variables_for(option: str) -> list[str]:
    """The variables that may show an option's value, the likeliest first."""
    base = variable_name(option)
    return [re.sub("^loose_", "", option), base, _RENAMED.get(base, base)]


def checks(expected: list[ExpectedOption], evidence: Evidence) -> Iterator[Check]:
    """Evidence from format 1's first release lacks `plugins`, and what is read along with them."""
    turned_off = {variable_name(option.name) for option in expected if not is_on(option)}
    for option in expected:
        base = variable_name(option.name)
        if "plugins" not in evidence:
            yield _by_variable(option, evidence)
        elif base in PLUGIN_LISTS:
            entries = filter(None, re.split("[;:]", option.value or ""))
            yield from (_plugin_loaded(option.name, entry, evidence, turned_off) for entry in entries)
        elif base == INSTRUMENT or base.startswith(CONSUMER):
            yield _performance_schema(option, evidence, turned_off)
        else:
            yield _by_variable(option, evidence)


def is_on(option: ExpectedOption) -> bool:
    return (str(option.value).lower() in OFF) == is_negated(option.name)


def _shown(option: ExpectedOption) -> str:
    return "ON" if option.value is None else str(option.value)


def _by_variable(option: ExpectedOption, evidence: Evidence) -> Check:
    variable = next((each for each in variables_for(option.name) if each in evidence["variables"]), None)
    if variable is None:
        return _without_variable(option, evidence)
    found = _by_value(option, variable, evidence)
    if option.may_be_adjusted and not found["holds"]:
        return {**found, "holds": True, "note": found["note"] or ADJUSTED}
    return found


def _by_value(option: ExpectedOption, variable: str, evidence: Evidence) -> Check:
    name, asked, variables = option.name, option.value, evidence["variables"]
    if words := server_words.ignored(evidence["complaints"], variable_name(name)):
        return check(name, _shown(option), "no effect", False, words)
    if variable in server_words.MONITOR_COMMANDS:
        return check(name, _shown(option), "accepted", True, "the server knows each of these counters")
    got = variables[variable]
    if option.least is not None:
        return check(name, f"at least {option.least}", got, int(got) >= option.least, "sized by the lab")
    if is_negated(name) and not is_negated(variable):
        asked = "ON" if is_on(option) else "OFF"
        return check(variable, asked, got, option_values.compare(variable, asked, variables)[0])
    if asked is None:
        return check(name, "ON", got, got.upper() not in ("OFF", "NO", "0", ""))
    holds, note = option_values.compare(
        variable, asked, variables, CUMULATIVE.fullmatch(variable) is not None
    )
    return check(name, asked, got, holds, note if holds else "")


def _without_variable(option: ExpectedOption, evidence: Evidence) -> Check:
    name, base, complaints = option.name, variable_name(option.name), evidence["complaints"]
    plugin = evidence.get("plugins", {}).get(base.removeprefix("plugin_"))
    if plugin:
        is_active = plugin["status"] == "ACTIVE"
        return check(name, _shown(option), f"the plugin is {plugin['status']}", is_active == is_on(option))
    words = server_words.unknown(complaints, name.removeprefix("loose_"))
    if option.listed_in_help and not words:
        if words := server_words.ignored(complaints, base):
            return check(name, _shown(option), "no effect", False, words)
        return check(
            name, _shown(option), "accepted", True, "a start-up option, with no variable to read back"
        )
    if name.startswith("loose_"):
        return check(name, _shown(option), PASSED_OVER, True, "this build has no such option")
    return check(name, _shown(option), "no such variable", False, words)


def _plugin_loaded(option: str, entry: str, evidence: Evidence, turned_off: set[str]) -> Check:
    """`entry` is LIBRARY or PLUGIN=LIBRARY. A plugin that fails to start is not listed at all."""
    only, _, library = (part.strip() for part in entry.rpartition("="))
    stem = library.removesuffix(".so")
    loaded = {
        name: plugin["status"]
        for name, plugin in evidence["plugins"].items()
        if (plugin["library"] or "").removesuffix(".so") == stem and only.lower() in ("", name)
    }
    failures = [line for line in evidence["complaints"] if re.search(server_words.PLUGIN_FAILURE, line)]
    words = server_words.find(failures, rf"(?i)['/]{re.escape(only or stem.removeprefix('ha_'))}(\.so)?'")
    words = words or server_words.find(failures, re.escape(f"{stem}.so"))
    inactive = [name for name, status in loaded.items() if status != "ACTIVE" and name not in turned_off]
    holds = bool(loaded) and not inactive and not (words and "init function" in words)
    got = ", ".join(f"{name} {status}" for name, status in loaded.items()) or "no such plugin"
    return check(option, entry, got, holds, "" if holds else words or next(iter(failures), ""))


def _performance_schema(option: ExpectedOption, evidence: Evidence, turned_off: set[str]) -> Check:
    name, base, asked = option.name, variable_name(option.name), _shown(option)
    if evidence["variables"].get("performance_schema") != "ON":
        by_design = "performance_schema" in turned_off or not is_on(option) or _is_off(asked)
        note = "" if by_design else "add `performance_schema: ON`"
        return check(name, asked, "the performance schema is off", by_design, note)
    if base != INSTRUMENT:
        state = evidence["consumers"].get(base.removeprefix(CONSUMER))
        if state is None:
            return _without_variable(option, evidence)
        return check(name, asked, state, (state == "YES") == is_on(option))
    matched, governed, enabled = evidence["instruments"][asked]
    got = f"{enabled} of {governed} instruments on" if matched else "no instrument of that name"
    return check(name, asked, got, matched > 0 and enabled == (0 if _is_off(asked) else governed))


def _is_off(instrument: str) -> bool:
    return instrument.rpartition("=")[2].strip().lower() in OFF
