"""Whether the dell_bios role may reboot a host, and how."""

from benchlab.core.errors import LabError
from benchlab.host.lab import Json
from benchlab.study.idrac import Idrac

FORCE = (
    "Shut the host down yourself and run this again, or let its power be cut: -e dell_bios_force_reboot=true."
)


def require_idle(host: str, answer: Json, allow_unreachable: bool, is_staged: bool) -> Json:
    """`answer` is what the benchlab_host module said of the lab's activity, or why it could not."""
    outcome = (
        "The changes stay staged, and the host was not rebooted." if is_staged else "Nothing was changed."
    )
    if "activity" not in answer:
        cause = " ".join(str(answer.get("msg")).split()).rstrip(".")
        unknown = f"{host} is powered on, but cannot be asked whether a study is using it ({cause})."
        if allow_unreachable:
            return {"warnings": [unknown]}
        raise LabError(
            f"{unknown} {outcome} If the host has no system yet, or you know it to be idle, "
            "pass -e dell_bios_allow_unreachable=true."
        )
    lock = answer["activity"]["lease"]
    if lock or answer["activity"]["under_way"]:
        holder = f"{lock['description']}, since {lock['since']}" if lock else "a running measurement"
        raise LabError(
            f"{host} is in use by {holder}. {outcome} Let that finish, or free the host with `benchlab stop`."
        )
    if others := answer.get("other_studies"):
        raise LabError(
            f"{host} is in use by {others[0]}. {outcome} Let that finish, or have its user stop it."
        )
    return {}


def power_command(controller: Idrac, may_force: bool) -> str:
    """The redfish_command that begins the reboot.

    That module swaps a graceful reset that is not offered for a forced one, so only an offered one is named.
    """
    if controller.is_off():
        return "PowerOn"
    offered = controller.reset_types()
    if not offered:
        # With no list to go by the module swaps nothing, and the iDRAC refuses what it lacks.
        offered = ["GracefulRestart", "GracefulShutdown"]
    # Some firmware of iDRAC 7 and 8, whose versions begin with 2, resets hard on a GracefulRestart.
    if "GracefulRestart" in offered and not controller.firmware().startswith("2."):
        return "PowerGracefulRestart"
    if "GracefulShutdown" in offered:
        return "PowerGracefulShutdown"
    forced = next((kind for kind in ("ForceRestart", "ForceOff") if kind in offered), None)
    if forced and may_force:
        return f"Power{forced}"
    raise LabError(
        f"The iDRAC at {controller.baseuri} has no graceful way to reboot the host; it offers "
        f"{', '.join(offered)}. The host was not rebooted. {FORCE}"
    )
