"""The action bios_settings: the BIOS has the given values, or a job applies them at the next boot."""

from dataclasses import dataclass, replace

from benchlab.core.errors import LabError
from benchlab.core.outcome import Diff, Outcome
from benchlab.study.bios.attributes import PROFILE_HINT, check_profile, differences, wanted
from benchlab.study.bios.idrac import Attributes, Idrac, RunModule
from benchlab.study.bios.job import wait_for_job

_CLEAR = "Delete the job and discard the pending values in the iDRAC, then run this again."


@dataclass(frozen=True)
class Staged:
    asked: Attributes
    changes: Attributes
    differences: list[str]
    must_stage: bool
    is_off: bool
    job: str | None
    must_boot: bool = False


def staged(
    run_module: RunModule,
    idrac: Idrac,
    *,
    profile: str | None = None,
    logical_processors: object = None,
    c_states: object = None,
    turbo: object = None,
    attributes: Attributes | None = None,
    will_reboot: bool = False,
    timeout: float = 1800,
    poll: float = 10,
    check_mode: bool = False,
) -> Outcome[Staged]:
    switches = {"logical_processors": logical_processors, "c_states": c_states, "turbo": turbo}
    outcome = _compare(idrac, wanted(profile, switches, attributes or {}))
    found = outcome.returned
    if check_mode or not found.changes:
        return outcome
    job = found.job or _stage(run_module, idrac, found.changes)
    # A reboot before the job is scheduled applies nothing.
    must_boot = wait_for_job(idrac, job, timeout, poll) == "Scheduled"
    waiting = f"The BIOS is not changed yet: job {job} waits for a reboot. Pass -e dell_bios_reboot=true."
    return replace(
        outcome,
        returned=replace(found, job=job, must_boot=must_boot, is_off=idrac.is_off()),
        warnings=[waiting] if must_boot and not will_reboot else [],
    )


def _compare(idrac: Idrac, asked: Attributes) -> Outcome[Staged]:
    current = idrac.attributes()
    changes = differences(asked, current)
    check_profile(changes, current)
    pending, job = idrac.pending(current), idrac.open_job()
    # A job for these very changes is an earlier run's, which had no consent to reboot.
    in_the_way = pending != changes if job else not pending.items() <= changes.items()
    holder = f"Job {job} already holds" if job else "The iDRAC already holds"
    held = f"{holder} other BIOS changes ({', '.join(_lines(pending, current)) or 'not shown'})."
    if in_the_way and changes:
        raise LabError(f"{held} Nothing was changed. {_CLEAR}")
    must_stage = bool(changes) and job is None
    return Outcome(
        Staged(asked, changes, _lines(changes, current), must_stage, idrac.is_off(), job),
        changed=must_stage,
        warnings=[held] if in_the_way else [],
        diff=Diff({name: current[name] for name in changes}, changes),
    )


def _stage(run_module: RunModule, idrac: Idrac, changes: Attributes) -> str:
    """Returns the job that holds the changes."""
    run_module("redfish_config", idrac.command("SetBiosAttributes") | {"bios_attributes": changes})
    # Check that the iDRAC kept what it accepted, before a reboot is spent on it.
    current = idrac.attributes()
    pending, job = idrac.pending(current), idrac.open_job()
    if dropped := {name: value for name, value in changes.items() if pending.get(name) != value}:
        left = f" Job {job} holds the rest. {_CLEAR}" if job else ""
        raise LabError(
            f"The iDRAC accepted but did not stage {', '.join(_lines(dropped, current))}. {PROFILE_HINT} "
            f"The host was not rebooted.{left}"
        )
    # Staging makes the job on all but old firmware, and a second job is refused.
    if job is None:
        run_module("idrac_redfish_command", idrac.command("CreateBiosConfigJob"))
        job = idrac.open_job()
    if job is None:
        raise LabError("The iDRAC has no job for the staged BIOS changes; see its job queue.")
    return job


def _lines(changes: Attributes, current: Attributes) -> list[str]:
    return [f"{name}: {current.get(name)} -> {value}" for name, value in changes.items()]
