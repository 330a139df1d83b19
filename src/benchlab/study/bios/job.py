"""The action bios_job: a BIOS job has completed, and the settings read back as asked."""

from dataclasses import dataclass

from benchlab.core.errors import LabError
from benchlab.core.outcome import Diff, Outcome
from benchlab.study.bios import power
from benchlab.study.bios.attributes import PROFILE_HINT, differences
from benchlab.study.bios.idrac import FINISHED, Attributes, Idrac, IdracError, RunModule, polls

# An iDRAC may go on showing the old values for a while after a job has ended.
_READ_BACK_POLLS = 12


@dataclass(frozen=True)
class Completed:
    attributes: Attributes


def completed(
    run_module: RunModule,
    idrac: Idrac,
    *,
    job: str,
    attributes: Attributes,
    force: bool = False,
    timeout: float = 1800,
    poll: float = 10,
    check_mode: bool = False,
) -> Outcome[Completed]:
    state = wait_for_job(idrac, job, timeout, poll)
    # A job that is past Scheduled is being applied by a boot that must not be cut short.
    must_boot = state == "Scheduled"
    diff = None
    if must_boot:
        current = idrac.attributes()
        changes = differences(attributes, current)
        diff = Diff({name: current[name] for name in changes}, changes)
        command = power.reboot_command(idrac, force)
        if not check_mode:
            power.reboot(run_module, idrac, command, force, timeout, poll)
    if check_mode and state != "Completed":
        return Outcome(Completed({}), must_boot, diff=diff)
    wait_for_job(idrac, job, timeout, poll, ("Completed",))
    return Outcome(Completed(_read_back(idrac, job, attributes, poll)), must_boot, diff=diff)


def _read_back(idrac: Idrac, job: str, asked: Attributes, poll: float) -> Attributes:
    """All that was asked for, since a new profile can move what was right before."""
    for _ in polls(_READ_BACK_POLLS * poll, poll):
        try:
            current = idrac.attributes()
        except IdracError as error:
            problem = str(error)
            continue
        missed = differences(asked, current)
        if not missed:
            return {name: current[name] for name in asked}
        kept = ", ".join(f"{name} is {current[name]}, not {value}" for name, value in missed.items())
        problem = f"{kept}. {PROFILE_HINT}"
    raise LabError(f"Job {job} completed, but the read-back failed: {problem}")


def wait_for_job(
    idrac: Idrac,
    job: str,
    timeout: float,
    poll: float,
    states: tuple[str, ...] = ("Scheduled", "Running", "Completed"),
) -> str:
    """Returns the first of `states` that the job is seen in."""
    for _ in polls(timeout, poll):
        try:
            found = idrac.bios_jobs(only=job).get(job)
        except IdracError as error:
            if not error.may_pass:
                raise
            last = str(error)
            continue
        if found is None:
            raise LabError(f"BIOS job {job} is gone from the iDRAC's queue.")
        if found.state in states:
            return found.state
        last = f"{found.state}: {found.message}"
        if found.state in FINISHED:
            raise LabError(f"BIOS job {job} ended as {last}")
    raise LabError(f"Gave up on BIOS job {job} after {timeout:g} s (dell_bios_timeout). Last seen: {last}")
