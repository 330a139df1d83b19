"""The names of what some SQL makes, which is all that the lab takes for its own on a running server."""

from __future__ import annotations

import glob
import re

from ..data.dump_file import NAME, unquoted

_OBJECT = rb"(?:%b\s*\.\s*)?(%b)" % (NAME, NAME)
_MADE = re.compile(
    rb"\b(?:CREATE\s[^(;]{0,300}?(?<=\s)(?:TABLE|VIEW|PROCEDURE|FUNCTION|SEQUENCE|PACKAGE(?:\s+BODY)?)"
    rb"(?:\s+IF\s+NOT\s+EXISTS)?|RENAME(?:\s+(?:TO|AS))?(?!\s+(?:COLUMN|INDEX|KEY|TABLES?)\b))\s+%b"
    % _OBJECT,
    re.IGNORECASE,
)
_RENAMES = re.compile(rb"\bRENAME\s+TABLES?\s[^;]*", re.IGNORECASE)
_RENAMED = re.compile(rb"\sTO\s+%b" % _OBJECT, re.IGNORECASE)


def made_by(sql: bytes) -> set[str]:
    """As patterns for fnmatch. What a routine makes when it is called counts too."""
    sql = re.sub(rb"/\*M?!\d*|\*/", b" ", sql)
    renamed = (name for each in _RENAMES.findall(sql) for name in _RENAMED.findall(each))
    return {glob.escape(unquoted(name).lower()) for name in (*_MADE.findall(sql), *renamed)}


def made_by_script(lua: str) -> set[str]:
    """A script often numbers its tables."""
    names = made_by(lua.encode().replace(b'"', b"'"))
    return names | {f"{name}[0-9]*" for name in names}
