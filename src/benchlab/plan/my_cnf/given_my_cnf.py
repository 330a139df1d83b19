"""What a variant's server takes from the user's my.cnf, and what it leaves."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from benchlab.catalog.options import option_groups, removed_options
from benchlab.core.option_names import CUMULATIVE, effective_value, variable_name
from benchlab.core.options import Options
from benchlab.core.options import lines as option_lines
from benchlab.matrix.my_cnf.key import MALLOC_LIB, UNKNOWN, Line, MatrixBuild, MyCnf, OnHost
from benchlab.matrix.schema import Matrix


@dataclass(frozen=True)
class GivenMyCnf:
    """A file as one build reads it."""

    file: MyCnf
    build: MatrixBuild
    is_for_all_builds: bool = False

    @classmethod
    def of(cls, matrix: Matrix, build: str, axes: Mapping[str, str]) -> "GivenMyCnf | None":
        """The file of the axis, else of the config, else of the build, else of the matrix."""
        if build in matrix.servers:
            return None
        file = (
            matrix.my_cnf_axis.get(axes.get("my_cnf", ""))
            or (matrix.configs[axes["config"]].my_cnf if "config" in axes else None)
            or matrix.builds[build].my_cnf
            or matrix.my_cnf
        )
        return cls(file, matrix.builds[build], file is matrix.my_cnf) if file else None

    @property
    def _version(self) -> str | None:
        return self.build.on_host.version if self.build.on_host else self.build.version

    def _is_read(self, line: Line) -> bool | None:
        return option_groups.is_read(line.group, self.build.flavor, self._version)

    @cached_property
    def read(self) -> list[Line]:
        return [line for line in self.file.lines if self._is_read(line)]

    @property
    def undecided(self) -> list[Line]:
        """The lines of groups such as [mariadb-10.11], while the build's version is not known."""
        return [line for line in self.file.lines if self._is_read(line) is None]

    @property
    def allocator(self) -> str | None:
        """Its name among the matrix's allocators."""
        stated = self.as_stated.read
        return next((line.value for line in reversed(self.file.malloc_libs) if line in stated), None)

    @property
    def unknown(self) -> list[str]:
        """The variables that `drop: unknown` removes."""
        on_host = self.build.on_host
        return on_host.unknown_options if on_host and UNKNOWN in self.file.drop else []

    @cached_property
    def _as_written(self) -> dict[str, list[Line]]:
        """By variable. Of an option that is repeated, mysqld takes the last, unless it adds up."""
        found: dict[str, list[Line]] = {}
        # mysqld_safe puts its options on the command line, which comes after every file.
        for line in sorted(self.read, key=lambda line: line.group in option_groups.MYSQLD_SAFE):
            name = variable_name(line.name)
            if name == "plugin_load":
                found.pop("plugin_load_add", None)
            if line.part:
                continue
            earlier = found.pop(name, [])
            if kept := [*(earlier if CUMULATIVE.fullmatch(name) else []), *[line] * (not line.set_aside)]:
                found[name] = kept
        left_out = {MALLOC_LIB, *self.file.dropped_by_name}
        return {name: lines for name, lines in found.items() if name not in left_out}

    def lines_of(self, variable: str) -> list[Line]:
        return self._as_written.get(variable, [])

    def removal(self, line: Line) -> removed_options.Removal | None:
        return removed_options.removal(
            variable_name(line.name), _plain(line), self.build.flavor, self._version
        )

    def is_gone(self, line: Line) -> bool:
        """Whether the vendor removed it, and named nothing that the lab can put in its place."""
        removal = self.removal(line)
        return bool(removal and removal.consequence)

    def consequence(self, line: Line) -> str:
        """Of going without an option that the build does not know."""
        removal = self.removal(line)
        return (removal and removal.consequence) or removed_options.UNLISTED

    @cached_property
    def translations(self) -> dict[str, Options]:
        """By variable, what stands for an option that the build removed, unless the file sets that too."""
        values = {name: _plain(lines[-1]) for name, lines in self._as_written.items()}
        found: dict[str, Options] = {}
        for name, value in values.items():
            if (removal := self.removal(self._as_written[name][-1])) and removal.successors:
                # The server names a wrong value, as it does any other.
                with suppress(ValueError, OverflowError):
                    successors = removal.successors(value, values)
                    found[name] = {
                        new: v
                        for new, v in successors.items()
                        if new == name or new not in values or re.fullmatch(removal.despite, values[new])
                    }
        return found

    @property
    def translated(self) -> str:
        return "; ".join(
            f"{located(self.lines_of(name))} as {spelled(successors) or 'nothing'}"
            for name, successors in self.translations.items()
        )

    @cached_property
    def _in_force(self) -> dict[str, list[Line]]:
        """Options are translated only for an installed build, so that a study's meaning stays the file's."""
        found: dict[str, list[Line]] = {}
        for name, written in self._as_written.items():
            if self.build.on_host and name in self.translations:
                for new, value in self.translations[name].items():
                    found[new] = [written[-1].model_copy(update={"name": new, "value": value})]
            elif name not in found:
                found[name] = written
        return {name: lines for name, lines in found.items() if name not in self.unknown}

    @cached_property
    def options(self) -> Options:
        return {lines[-1].name: _value(name, lines) for name, lines in self._in_force.items()}

    @cached_property
    def places(self) -> dict[str, str]:
        """FILE:LINE, by option."""
        return {lines[-1].name: ", ".join(line.place for line in lines) for lines in self._in_force.values()}

    @property
    def dropped(self) -> list[Line]:
        names = {*self.file.dropped_by_name, *self.unknown}
        return [line for line in self.read if variable_name(line.name) in names and not line.set_aside]

    @property
    def as_stated(self) -> "GivenMyCnf":
        """As the matrix alone tells, which is the same before and after the build is installed."""
        return GivenMyCnf(self.file, self.build.model_copy(update={"on_host": None}))

    def on(self, version: str) -> "GivenMyCnf":
        return GivenMyCnf(self.file, self.build.model_copy(update={"on_host": OnHost(version=version)}))

    @property
    def undropped(self) -> "GivenMyCnf":
        return GivenMyCnf(self.file.model_copy(update={"drop": []}), self.build)


def _plain(line: Line) -> str:
    return effective_value(line.name, line.value)


def spelled(options: Options) -> str:
    return " and ".join(
        name if value is None else f"{name} = {value}" for name, value in option_lines(options)
    )


def located(lines: Iterable[Line]) -> str:
    return ", ".join(
        dict.fromkeys(f"{line.name}{f': {line.part}' if line.part else ''} ({line.place})" for line in lines)
    )


def consequences(given: GivenMyCnf, lines: Iterable[Line]) -> str:
    """The lines, with what follows from going without each."""
    alike: dict[str, list[Line]] = {}
    for line in lines:
        alike.setdefault(given.consequence(line), []).append(line)
    return "; ".join(f"without {located(some)}, {what}" for what, some in alike.items())


def _value(variable: str, lines: list[Line]) -> str | list[str] | None:
    values = [line.value for line in lines if line.value]
    if variable == "optimizer_switch" and values:
        # Each line is read back on its own, so a flag that a later line turns round must go.
        flags: dict[str, str] = {}
        for flag in filter(None, (each.strip() for value in values for each in value.split(","))):
            flags[flag.partition("=")[0].lower()] = flag
        return ",".join(flags.values())
    return list(dict.fromkeys(values)) if len(set(values)) > 1 else values[0] if values else lines[-1].value
