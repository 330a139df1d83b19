"""Reboots a host in the gentlest way that its iDRAC offers."""

from benchlab.core.errors import LabError
from benchlab.study.bios.idrac import Idrac, IdracError, RunModule, polls

FORCE = (
    "Shut the host down yourself and run this again, or let its power be cut: -e dell_bios_force_reboot=true."
)


def reboot(
    run_module: RunModule, idrac: Idrac, command: str, may_force: bool, timeout: float, poll: float
) -> None:
    """`command` is what `reboot_command` chose."""
    run_module("redfish_command", idrac.command(command))
    if command not in ("PowerGracefulShutdown", "PowerForceOff"):
        return
    is_off = _powers_off(idrac, timeout, poll)
    if not is_off and may_force:
        run_module("redfish_command", idrac.command("PowerForceOff"))
        is_off = _powers_off(idrac, timeout, poll)
    if not is_off:
        raise LabError(
            f"The host did not power off within {timeout:g} s (dell_bios_timeout), and the BIOS changes stay "
            f"staged. {FORCE}"
        )
    run_module("redfish_command", idrac.command("PowerOn"))


def _powers_off(idrac: Idrac, timeout: float, poll: float) -> bool:
    for _ in polls(timeout, poll):
        try:
            if idrac.is_off():
                return True
        except IdracError as error:
            if not error.may_pass:
                raise
    return False


def reboot_command(idrac: Idrac, may_force: bool) -> str:
    """The redfish_command that begins the reboot.

    That module swaps a graceful reset that is not offered for a forced one, so only an offered one is named.
    """
    if idrac.is_off():
        return "PowerOn"
    offered = idrac.reset_types()
    if not offered:
        # With no list to go by the module swaps nothing, and the iDRAC refuses what it lacks.
        offered = ["GracefulRestart", "GracefulShutdown"]
    # Some firmware of iDRAC 7 and 8, whose versions begin with 2, resets hard on a GracefulRestart.
    if "GracefulRestart" in offered and not idrac.firmware().startswith("2."):
        return "PowerGracefulRestart"
    if "GracefulShutdown" in offered:
        return "PowerGracefulShutdown"
    forced = next((kind for kind in ("ForceRestart", "ForceOff") if kind in offered), None)
    if forced and may_force:
        return f"Power{forced}"
    raise LabError(
        f"The iDRAC at {idrac.baseuri} has no graceful way to reboot the host; it offers "
        f"{', '.join(offered)}. The host was not rebooted. {FORCE}"
    )
