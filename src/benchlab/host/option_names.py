"""How a server option's name relates to the variable that it sets."""

from __future__ import annotations

import re


def variable_name(option: str) -> str:
    """The name without its modifiers: loose_skip_log_bin sets log_bin."""
    return re.sub(r"^(loose_)?(skip_|disable_|enable_)?", "", option)


def is_negated(option: str) -> bool:
    return re.match(r"(loose_)?(skip|disable)_", option) is not None
