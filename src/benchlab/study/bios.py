"""The decisions of the dell_bios role. Every write to the iDRAC is left to the Redfish modules."""

import re
import time
from collections.abc import Iterator

from benchlab.core.errors import BadInputError, LabError
from benchlab.host.lab import Json
from benchlab.study import bios_reboot, bios_settings
from benchlab.study.idrac import FINISHED, Idrac, IdracError

# An iDRAC may go on showing the old values for a while after a job has ended.
READ_BACK_POLLS = 12
CLEAR = "Delete the job and discard the pending values in the iDRAC, then run this again."
PROFILE_HINT = "A system profile other than Custom holds some attributes at its own values."


def prepare(address: str, has_password: bool, profile: str | None, switches: Json, attributes: Json) -> Json:
    """Check the inventory before anything is sent: a few failed logins lock an iDRAC."""
    host = re.fullmatch(r"(?:https://)?([\w.:\[\]-]+)/?", address.strip())
    if not host:
        # Not quoted, since it may hold a password.
        raise BadInputError("dell_bios_address must be the iDRAC's name or address, with an optional :port")
    if not has_password:
        raise BadInputError("dell_bios_password is empty. If it is read from the environment, export it.")
    return {"baseuri": host[1], "asked": bios_settings.wanted(profile, switches, attributes)}


def compare(idrac: Json, asked: Json, read: Json) -> Json:
    """`read` is what redfish_info returned, which reports a failed read as a success with no entries."""
    if not read["ret"] or not read["entries"]:
        raise LabError(f"The iDRAC at {idrac['baseuri']} did not give its BIOS settings. Try again shortly.")
    current = read["entries"][0][1]
    changes = bios_settings.differences(asked, current)
    bios_settings.check_profile(changes, current)
    controller = Idrac(**idrac)
    pending, job = controller.pending(current), controller.open_job()
    # A job for these very changes is an earlier run's, which had no consent to reboot.
    in_the_way = pending != changes if job else not pending.items() <= changes.items()
    holder = f"Job {job} already holds" if job else "The iDRAC already holds"
    held = f"{holder} other BIOS changes ({_listed(pending, current) or 'not shown'})."
    if in_the_way and changes:
        raise LabError(f"{held} Nothing was changed. {CLEAR}")
    return {
        "changes": changes,
        "differences": _lines(changes, current),
        "must_stage": bool(changes) and job is None,
        "is_off": controller.is_off(),
        "warnings": [held] if in_the_way else [],
    }


def staged(idrac: Json, changes: Json) -> Json:
    """Check that the iDRAC kept what it accepted, before a reboot is spent on it."""
    controller = Idrac(**idrac)
    current = controller.attributes()
    pending, job = controller.pending(current), controller.open_job()
    if dropped := {name: value for name, value in changes.items() if pending.get(name) != value}:
        left = f" Job {job} holds the rest. {CLEAR}" if job else ""
        raise LabError(
            f"The iDRAC accepted but did not stage {_listed(dropped, current)}. {PROFILE_HINT} "
            f"The host was not rebooted.{left}"
        )
    return {"has_job": job is not None}


def scheduled(idrac: Json, may_reboot: bool, timeout: float, poll: float, may_force: bool = False) -> Json:
    """Wait for the job to be scheduled: a reboot before that applies nothing."""
    controller = Idrac(**idrac)
    job = controller.open_job()
    if job is None:
        raise LabError("The iDRAC has no job for the staged BIOS changes; see its job queue.")
    state = _await(controller, job, ("Scheduled", "Running", "Completed"), timeout, poll)
    waiting = f"The BIOS is not changed yet: job {job} waits for a reboot. Pass -e dell_bios_reboot=true."
    # A job that is past Scheduled is being applied by a boot that must not be cut short.
    must_boot = state == "Scheduled"
    return {
        "job": job,
        "must_boot": must_boot,
        "power_command": bios_reboot.power_command(controller, may_force)
        if may_reboot and must_boot
        else None,
        "warnings": [] if may_reboot else [waiting],
    }


def powered_off(idrac: Json, may_force: bool, timeout: float, poll: float) -> Json:
    """Wait for a shutdown. A host that stays on is a failure, unless its power may be cut."""
    controller = Idrac(**idrac)
    for _ in _polls(timeout, poll):
        try:
            if controller.is_off():
                return {"is_off": True}
        except IdracError as error:
            if not error.may_pass:
                raise
    if may_force:
        return {"is_off": False}
    raise LabError(
        f"The host did not power off within {timeout:g} s (dell_bios_timeout), and the BIOS changes stay "
        f"staged. {bios_reboot.FORCE}"
    )


def confirm(idrac: Json, job: str, asked: Json, timeout: float, poll: float) -> Json:
    """Read back all that was asked for, since a new profile can move what was right before."""
    controller = Idrac(**idrac)
    _await(controller, job, ("Completed",), timeout, poll)
    for _ in _polls(READ_BACK_POLLS * poll, poll):
        try:
            current = controller.attributes()
        except IdracError as error:
            problem = str(error)
            continue
        missed = bios_settings.differences(asked, current)
        if not missed:
            return {"attributes": {name: current[name] for name in asked}}
        kept = ", ".join(f"{name} is {current[name]}, not {value}" for name, value in missed.items())
        problem = f"{kept}. {PROFILE_HINT}"
    raise LabError(f"Job {job} completed, but the read-back failed: {problem}")


def _await(controller: Idrac, job: str, states: tuple[str, ...], timeout: float, poll: float) -> str:
    for _ in _polls(timeout, poll):
        try:
            found = controller.bios_jobs(only=job).get(job)
        except IdracError as error:
            if not error.may_pass:
                raise
            last = str(error)
            continue
        if found is None:
            raise LabError(f"BIOS job {job} is gone from the iDRAC's queue.")
        if found["JobState"] in states:
            return str(found["JobState"])
        last = f"{found['JobState']}: {found.get('Message')}"
        if found["JobState"] in FINISHED:
            raise LabError(f"BIOS job {job} ended as {last}")
    raise LabError(f"Gave up on BIOS job {job} after {timeout:g} s (dell_bios_timeout). Last seen: {last}")


def _polls(timeout: float, poll: float) -> Iterator[None]:
    deadline = time.monotonic() + timeout
    yield
    while time.monotonic() < deadline:
        time.sleep(poll)
        yield


def _lines(changes: Json, current: Json) -> list[str]:
    return [f"{name}: {current.get(name)} -> {value}" for name, value in changes.items()]


def _listed(changes: Json, current: Json) -> str:
    return ", ".join(_lines(changes, current))
