"""Numbers as people write them."""

import re
from decimal import Decimal

_NUMBER = r"(\d+(?:_\d+)*(?:\.\d+)?|\.\d+)"
_BINARY = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_DECIMAL = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9}
_SECONDS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def _scaled(value: object, unit: str, factors: dict[str, int], expected: str) -> Decimal:
    match = re.fullmatch(rf"{_NUMBER} ?{unit}", str(value).strip(), re.IGNORECASE | re.ASCII)
    if not match or len(match[1]) > 24:
        raise ValueError(f"{value!r} is not {expected}")
    return Decimal(match[1]) * factors[(match[2] or "").lower()]


def _whole(amount: Decimal, value: object, what: str) -> int:
    if amount != amount.to_integral_value():
        raise ValueError(f"{value!r} is not a whole number{what}")
    return int(amount)


def count(value: object) -> int:
    """5M is five million."""
    if re.fullmatch(r"\d{1,3}\.\d{3}", str(value)):
        raise ValueError(f"{value!r} is ambiguous; write the whole number with no separator")
    return _whole(_scaled(value, "([kmgb])?", _DECIMAL, "a count such as 16, 5M or 5_000_000"), value, "")


def size(value: object) -> int:
    """Bytes. 128M is MiB, as it is to MySQL."""
    return int(_scaled(value, "(?:([kmgt])i?)?b?", _BINARY, "a size such as 128M, 1.5G or 56GiB"))


def seconds(value: object) -> int:
    amount = _scaled(value, "(s|sec|m|min|h|d)?", _SECONDS, "a time such as 90, 30s, 1.5m or 2h")
    return _whole(amount, value, " of seconds, which sysbench needs")


def share(value: object) -> float:
    """A fraction, from 2% or 0.02."""
    text = format(Decimal(str(value)), "f") if isinstance(value, float) else str(value).strip()
    amount = _scaled(text, "(%)?", {"": 100, "%": 1}, "a percentage such as 2%") / 100
    if not 0 < amount < 1:
        raise ValueError(
            f"{value!r} must lie between 0% and 100%; write a percentage with its sign, as in 2%"
        )
    return float(amount)


def is_switch(value: object) -> bool:
    return str(value).lower() in _SWITCHES


def switch(value: object) -> bool:
    if str(value) in ("0", "1"):
        return str(value) == "1"
    if not is_switch(value):
        raise ValueError(f"{value!r} is neither true nor false")
    return _SWITCHES[str(value).lower()]


def size_text(amount: int) -> str:
    """The shortest exact spelling that MySQL reads."""
    for unit in "GMK":
        if amount and amount % _BINARY[unit.lower()] == 0:
            return f"{amount // _BINARY[unit.lower()]}{unit}"
    return str(amount)


def rough_size(amount: float) -> str:
    for unit in "TGMK":
        if amount >= _BINARY[unit.lower()]:
            scaled = amount / _BINARY[unit.lower()]
            return f"{scaled:.{1 if scaled < 100 else 0}f} {unit}iB"
    return f"{amount:.0f} B"


def rough_time(amount: float) -> str:
    minutes, secs = divmod(round(amount), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days} d {hours} h"
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {secs} s" if minutes else f"{secs} s"


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
