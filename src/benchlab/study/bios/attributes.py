"""From the inventory's BIOS variables to the attributes that have to change."""

from benchlab.core import units
from benchlab.core.errors import BadInputError
from benchlab.matrix.mistakes import unknown
from benchlab.study.bios.idrac import Attributes

PROFILE = "SysProfile"
SWITCHES = {"logical_processors": "LogicalProc", "c_states": "ProcCStates", "turbo": "ProcTurboMode"}
# Every profile but Custom sets these itself, and makes them read-only.
SET_BY_PROFILE = ("ProcCStates", "ProcPwrPerf")
PROFILE_HINT = "A system profile other than Custom holds some attributes at its own values."


def wanted(profile: str | None, switches: dict[str, object], attributes: Attributes) -> Attributes:
    """The attributes that the inventory asks for. An entry of `attributes` wins over a named variable."""
    named = {PROFILE: profile, **{SWITCHES[name]: _switch(name, value) for name, value in switches.items()}}
    return {name: value for name, value in {**named, **attributes}.items() if not _is_unset(value)}


def differences(asked: Attributes, current: Attributes) -> Attributes:
    for name in asked:
        if name not in current:
            raise BadInputError(f"Nothing was changed: {unknown('BIOS attribute', name, current)}")
    spelled = {name: _like(current[name], name, value) for name, value in asked.items()}
    # A new profile overwrites what it sets, so the present value of those counts for nothing.
    new_profile = spelled.get(PROFILE) not in (None, "Custom", current.get(PROFILE))
    overwritten = SET_BY_PROFILE if new_profile else ()
    return {name: value for name, value in spelled.items() if value != current[name] or name in overwritten}


def check_profile(changes: Attributes, current: Attributes) -> None:
    """Refuse at once what an iDRAC may accept and then drop without a word."""
    profile = {**current, **changes}.get(PROFILE, "Custom")
    if profile != "Custom" and (held := [name for name in SET_BY_PROFILE if name in changes]):
        raise BadInputError(
            f"The profile {profile} sets {' and '.join(held)} itself. Use dell_bios_profile: Custom, or "
            "leave that to the profile. Nothing was changed."
        )


def _is_unset(value: object) -> bool:
    return value in (None, "", "null")


def _switch(name: str, value: object) -> str | None:
    if _is_unset(value):
        return None
    word = str(value).capitalize()
    if word in ("Enabled", "Disabled"):
        return word
    try:
        return "Enabled" if units.switch(value) else "Disabled"
    except ValueError as error:
        raise BadInputError(f"dell_bios_{name}: {error}; use null to leave it as it is") from error


def _like(present: object, name: str, value: object) -> object:
    """The value as this attribute spells it: YAML reads On as a boolean, and "2" and 2 as different."""
    if isinstance(value, bool) and isinstance(present, str):
        for off_and_on in (("Disabled", "Enabled"), ("Off", "On"), ("No", "Yes")):
            if present in off_and_on:
                return off_and_on[value]
        raise BadInputError(f"{name} is now {present!r}, not a switch; put its new value in quotes")
    if isinstance(present, int) and str(value).isdecimal():
        return int(str(value))
    if isinstance(present, str):
        return present if present.lower() == str(value).lower() else str(value)
    return value
