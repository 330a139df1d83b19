"""Settles what the matrix leaves open about a my.cnf: each build's version, and the options that it lacks."""

from collections.abc import Mapping

from benchlab.core.errors import LabError
from benchlab.core.option_names import variable_name
from benchlab.host.server.rejections import is_unknown
from benchlab.matrix.my_cnf.key import OnHost
from benchlab.plan.jobs.host import Host
from benchlab.plan.jobs.jobs import Jobs
from benchlab.plan.variants import Plan

Rejections = dict[str, dict[str, str]]  # as in ProbeAnswers


def with_versions(plan: Plan, host: Host) -> Plan:
    if not plan.matrix.has_my_cnf:
        return plan
    return _with(plan, {name: OnHost(version=host.builds[name]["version"]) for name in plan.builds})


def without_unknown_options(plan: Plan, host: Host, answers: Rejections) -> tuple[Plan, Rejections]:
    """Carries out `drop: unknown`, and returns the rejections that still stand."""
    if not plan.matrix.has_my_cnf:
        return plan, answers
    checks = [Jobs(plan, host, "").option_check(variant) for variant in plan.variants]
    rejected = [answers[check.key] if check else {} for check in checks]
    # A plugin that only some variants load makes its options known, and those are never dropped.
    is_lacking: dict[str, dict[str, bool]] = {name: {} for name in plan.builds}
    for variant, words in zip(plan.variants, rejected, strict=True):
        lacking = is_lacking.get(variant.labels["build"], {})
        for option in variant.from_my_cnf:
            name = variable_name(option)
            lacking[name] = lacking.get(name, True) and is_unknown(words.get(option, ""))
    found = {
        name: OnHost(
            version=host.builds[name]["version"], unknown_options=[o for o, lacks in options.items() if lacks]
        )
        for name, options in is_lacking.items()
    }
    plan, standing = _with(plan, found), {}
    for variant, words in zip(plan.variants, rejected, strict=True):
        if check := Jobs(plan, host, "").option_check(variant):
            standing[check.key] = {
                option: said for option, said in words.items() if option in variant.options
            }
    return plan, standing


def _with(plan: Plan, found: Mapping[str, OnHost]) -> Plan:
    builds = {
        name: build.model_copy(update={"on_host": found.get(name)})
        for name, build in plan.matrix.builds.items()
    }
    settled = Plan(plan.matrix.model_copy(update={"builds": builds}))
    if settled.cells != plan.cells:
        raise LabError(
            "whether the my.cnf's large pages or thread pool apply depends on the installed build, so the "
            "lab cannot name its cells; set `large_pages` and `thread_pool_size` under `axes`"
        )
    return settled
