"""What really differs between two running servers, and how to give one of them the other's value."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from benchlab.catalog.options import set_aside
from benchlab.catalog.options.variables import REPORT_ONLY, as_option
from benchlab.catalog.servers import SHAPES_FILES
from benchlab.core.names import digest
from benchlab.core.option_names import variable_name
from benchlab.core.options import Options, by_variable
from benchlab.host.proof.options import variables_for
from benchlab.matrix.axes import DEFAULTS, OPTION_AXES
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.my_cnf import server_options
from benchlab.plan.cell_phrases import listed
from benchlab.plan.warnings.same_server import IDENTITY
from benchlab.results.model import Measurement
from benchlab.study.search.probe import Probe

_FLAG_LISTS = ("optimizer_switch",)


class SettingKind(Enum):
    OPTION = auto()
    ALLOCATOR = auto()
    ENVIRONMENT = auto()
    CPUS = auto()


@dataclass(frozen=True)
class Value:
    shown: str | None  # as the server has it; None where it has no such thing
    lines: Options  # what gives the opposite side this value; no line leaves it at its default


@dataclass(frozen=True)
class Setting:
    name: str
    kind: SettingKind
    values: Mapping[str, Value]  # by the name of each side
    only_on: str | None = None  # the side that has this variable, if the other does not


@dataclass(frozen=True)
class Running:
    """One side, as it ran."""

    probe: Probe
    variables: Mapping[str, str]
    own: Mapping[str, Options]  # the user's lines, by the variable that each sets
    asked: frozenset[str]  # the variables that the user or the lab set

    @classmethod
    def of(cls, probe: Probe, options: Options, measurement: Measurement) -> "Running":
        variables, start = measurement.details.server_variables(), measurement.details.start()
        written = start.server.options if start else options

        def variable(option: str) -> str:
            return next((each for each in variables_for(option) if each in variables), variable_name(option))

        # An axis wins over an option, and `drop` removes some.
        own = {variable(n): {n: value} for n, value in options.items() if written.get(n, "") == value}
        return cls(probe, variables, own, frozenset(map(variable, written)))


def between(one: Running, other: Running) -> list[Setting]:
    """What the user chose comes first. Last come the options that need a data set of their own."""
    options = sorted(
        _options(one, other),
        key=lambda s: (bool(SHAPES_FILES.fullmatch(s.name)), s.name not in one.asked | other.asked, s.name),
    )
    # The process of a running server is as it is.
    is_fixed = one.probe.is_running or other.probe.is_running
    return [*([] if is_fixed else _of_process(one.probe, other.probe)), *options]


def _of_process(*probes: Probe) -> Iterator[Setting]:
    def setting(name: str, kind: SettingKind, values: list[str | None]) -> Setting:
        return Setting(name, kind, {p.name: Value(v, {}) for p, v in zip(probes, values, strict=True)})

    libraries = [probe.allocator.model_copy(update={"env": {}}) for probe in probes]
    if libraries[0] != libraries[1]:
        yield setting("allocator", SettingKind.ALLOCATOR, [probe.config.allocator for probe in probes])
    for name in sorted({name for probe in probes for name in probe.allocator.env}):
        if len(set(values := [probe.allocator.env.get(name) for probe in probes])) > 1:
            yield setting(name, SettingKind.ENVIRONMENT, values)
    if len(set(values := [probe.config.cpus or DEFAULTS["cpus"] for probe in probes])) > 1:
        yield setting("cpus", SettingKind.CPUS, values)


def _options(one: Running, other: Running) -> Iterator[Setting]:
    # Within one build, a variable that nobody set can only have followed one that somebody did.
    has_own_defaults = not one.probe.has_the_code_of(other.probe)
    unasked = one.variables.keys() & other.variables.keys() if has_own_defaults else set()
    for name in unasked | one.asked | other.asked:
        is_users = name in one.own or name in other.own
        if not is_users and (IDENTITY.fullmatch(name) or REPORT_ONLY.fullmatch(name)):
            continue
        values = _value(name, one, other), _value(name, other, one)
        shown = [value.shown for value in values]
        is_secret = any(set_aside.why(name, each, False, False) == set_aside.SECRET for each in shown)
        if shown[0] != shown[1] and not is_secret and (is_users or all(value.lines for value in values)):
            having = [side.probe.name for side in (one, other) if name in side.variables]
            by_side = {one.probe.name: values[0], other.probe.name: values[1]}
            yield Setting(name, SettingKind.OPTION, by_side, having[0] if len(having) == 1 else None)


def _value(name: str, side: Running, opposite: Running) -> Value:
    if name not in side.variables:
        lines = side.own.get(name, {}) if name not in opposite.variables else {}
        shown = next(iter(by_variable(lines).values()), None)
        is_negated = any(variable_name(option) != option.removeprefix("loose_") for option in lines)
        return Value("OFF" if is_negated and shown == "ON" else shown, lines)
    shown = side.variables[name]
    if name in _FLAG_LISTS and name in opposite.variables:
        return _flags(name, side, opposite)
    return Value(shown, side.own.get(name) or _lines(name, shown))


def _flags(name: str, side: Running, opposite: Running) -> Value:
    """Each version has flags of its own, which the other would reject."""
    ours, theirs = (
        dict(f.partition("=")[::2] for f in s.variables[name].split(",")) for s in (side, opposite)
    )
    differing = [flag for flag in sorted(ours) if theirs.get(flag, ours[flag]) != ours[flag]]
    chosen = by_variable(opposite.own.get(name, {})).get(name, "").replace(";", ",").lower()
    kept = [flag for flag in theirs if f",{flag}=" in f",{chosen}" and flag not in differing]
    shown = ",".join(f"{flag}={ours[flag]}" for flag in differing)
    return Value(shown, {name: ",".join([shown, *(f"{flag}={theirs[flag]}" for flag in kept)])})


def _lines(name: str, value: str) -> Options:
    """None for a file, a port or whatever else is the lab's to choose."""
    if set_aside.why(name, value, tls=False, tcp=False):
        return {}
    try:
        return server_options.options(as_option(name, value))
    except MistakeError:
        return {}


def moved(side: Probe, opposite: Probe, settings: Iterable[Setting]) -> Probe:
    """`side`, with the opposite side's values of these settings."""
    probe, names = side, []
    for setting in settings:
        names.append(setting.name)
        value, env = setting.values[opposite.name], probe.allocator.env
        if setting.kind is SettingKind.OPTION:
            probe = with_lines(probe, setting.name, value.lines)
        elif setting.kind is SettingKind.CPUS:
            probe = replace(probe, config=probe.config.model_copy(update={"cpus": value.shown}))
        elif setting.kind is SettingKind.ALLOCATOR:
            probe = replace(probe, allocator=opposite.allocator.model_copy(update={"env": env}))
        else:
            env = {name: v for name, v in {**env, setting.name: value.shown}.items() if v is not None}
            probe = replace(probe, allocator=probe.allocator.model_copy(update={"env": env}))
    if not names:
        return side
    known = (each.config.allocator for each in (side, opposite) if each.allocator == probe.allocator)
    allocator = next(known, f"{probe.allocator.library}-{digest(probe.allocator.model_dump())[:6]}")
    name = f"{side.name[:60]}, moved {listed(names, 1)[:100]} ({digest(sorted(names))[:6]})"
    return replace(probe, name=name, config=probe.config.model_copy(update={"allocator": allocator}))


def with_lines(probe: Probe, variable: str, lines: Options) -> Probe:
    def without(options: Options) -> Options:
        return {name: value for name, value in options.items() if variable not in variables_for(name)}

    config, build, file = probe.config, probe.build, probe.my_cnf
    options = without(config.mysqld) | lines
    update: dict[str, object] = {"mysqld": options}
    # An axis would win over the option.
    if axis := OPTION_AXES.get(variable):
        update[axis] = None
        if axis == "thread_pool_size" and (config.thread_pool_size or "off") != "off":
            pool: Options = {"thread_handling": "pool-of-threads", axis: config.thread_pool_size}
            update["mysqld"] = without(pool) | options
    # A line of the config wins over those of the build and of the file. With none, theirs must go.
    if not lines and without(build.mysqld) != build.mysqld:
        build = build.model_copy(update={"mysqld": without(build.mysqld)})
        update["build"] = f"{str(config.build)[:150]}-{digest(build.mysqld)[:6]}"
    if not lines and file and (own := [x.name for x in file.lines if variable in variables_for(x.name)]):
        update["my_cnf"] = file = file.model_copy(update={"drop": [*file.drop, *dict.fromkeys(own)]})
    return replace(probe, config=config.model_copy(update=update), build=build, my_cnf=file)
