"""The builds from the good one to the bad one, in order."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from benchlab.catalog.vendors import conda_package
from benchlab.core.errors import BadInputError, LabError
from benchlab.matrix.mistakes import first_mistake
from benchlab.matrix.my_cnf.key import MatrixBuild
from benchlab.plan.variants import Plan
from benchlab.study.search.probe import Probe


def history(plan: Plan, good: str, bad: str, between: Sequence[str] | None = None) -> list[Probe]:
    """Each is named by its release or its commit. `between` stands in for the list that the source has."""
    if len(plan.variants) != 1:
        raise BadInputError(
            f"bisect needs a matrix of one build and one variant, and this one has {len(plan.variants)}. "
            "Use --set to choose one, as in --set axes.allocator=glibc"
        )
    probe = Probe.of(plan, plan.variants[0], "")
    if not isinstance(build := probe.build, MatrixBuild):
        raise BadInputError("bisect installs each release itself, so it needs a build, not a running server")
    if plan.matrix.dataset.loaded_by == probe.config.build:
        raise BadInputError("dataset.loaded_by names the build that bisect varies; remove it, or add a build")
    if build.source not in ("git", "conda", "vendor"):
        raise BadInputError(
            f"`source: {build.source}` is one fixed build; bisect needs `vendor`, `conda` or `git`"
        )
    ends = [_at(probe, build, name) for name in (good, bad)]
    if between is not None:
        names = [good, *(name for name in between if name not in (good, bad)), bad]
    else:
        names = _commits(build, good, bad) if build.source == "git" else _releases(build, *ends)
    if len(set(names)) < max(len(names), 2):
        raise BadInputError("the same build is named twice; --good and --bad must differ")
    return [_at(probe, build, name) for name in names]


def _at(probe: Probe, build: MatrixBuild, name: str) -> Probe:
    own = {"ref": name, "version": None} if build.source == "git" else {"version": name}
    try:
        build = MatrixBuild.model_validate({**build.model_dump(), **own, "sha256": None})
    except ValidationError as error:
        raise BadInputError(f"{name}: {first_mistake(error)}") from error
    return replace(probe, name=name, build=build, config=probe.config.model_copy(update={"build": name}))


def _commits(build: MatrixBuild, good: str, bad: str) -> list[str]:
    from benchlab.study.software import git

    try:
        return git.line_of_commits(str(build.repo), good, bad)
    except LabError as error:
        raise BadInputError(str(error)) from error


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _releases(build: MatrixBuild, good: Probe, bad: Probe) -> list[str]:
    oldest, newest = sorted((_numbers(good.name), _numbers(bad.name)))
    if build.source == "conda":
        # It takes a while to import.
        from benchlab.study.software import conda

        packages = {conda_package("mysql", probe.name) for probe in (good, bad)}
        known = [version for package in packages for version in conda.versions(package)]
    elif oldest[:2] == newest[:2] and len(oldest) == 3:
        known = [f"{oldest[0]}.{oldest[1]}.{patch}" for patch in range(oldest[2], newest[2])]
    else:
        raise BadInputError(
            f"the releases between {good.name} and {bad.name} do not follow from their numbers; "
            "list them with --between, as in --between 8.0.36,8.0.40"
        )
    inner = sorted({version for version in known if oldest < _numbers(version) < newest}, key=_numbers)
    return [good.name, *(inner if _numbers(good.name) == oldest else reversed(inner)), bad.name]
