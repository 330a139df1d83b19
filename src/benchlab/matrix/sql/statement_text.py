"""What a statement's text tells: whether it can be replayed, whether it writes, and its shape."""

import re

from benchlab.core.names import digest
from benchlab.host.dump_file import SYSTEM_DATABASES

LONGEST_SHAPE = 2000
SESSION_SETTINGS = "session settings"
IN_ROUTINES = "statements inside triggers and stored routines"

_QUOTED = rb"'(?:[^'\\]++|\\.|'')*+'|\"(?:[^\"\\]++|\\.|\"\")*+\""
_NAME = rb"`[^`]*`"
_COMMENT = rb"/\*(?![!+]|M!).*?\*/|(?:--\s|#)[^\n]*"
# Where a `?` or a `:name` is only text.
NOT_CODE = b"|".join((_QUOTED, _NAME, _COMMENT))

_START = re.compile(rb"(?:\s++|%b|/\*M?!\d*|\()*+" % _COMMENT, re.DOTALL)
_VERB = re.compile(rb"[a-z]*")
_READS = (b"select", b"with", b"table", b"values", b"do", b"savepoint", b"release", b"rollback")
_WRITES = (b"insert", b"update", b"delete", b"replace", b"call")
_LEFT_OUT = {
    b"set": SESSION_SETTINGS,
    **dict.fromkeys(
        (b"create", b"alter", b"drop", b"truncate", b"rename"), "changes to the schema or accounts"
    ),
    **dict.fromkeys((b"show", b"explain", b"describe", b"desc"), "SHOW and EXPLAIN"),
    **dict.fromkeys((b"prepare", b"execute", b"deallocate"), "PREPARE and EXECUTE as SQL"),
    **dict.fromkeys((b"lock", b"unlock", b"xa", b"handler"), "LOCK TABLES, XA and HANDLER"),
    b"load": "reads and writes of files",
}
_SYSTEM = "|".join(SYSTEM_DATABASES).encode()
_MAY_BE_LEFT_OUT = re.compile(rb"\?|new\.|old\.|outfile|dumpfile|sql_no_cache|%b" % _SYSTEM)
_BY_CODE = {
    # Their values could not be told from their code.
    "statements with a quote that is not closed": re.compile(rb"^(?:[^`'\"]|`[^`]*`)*+['\"]"),
    "statements with a ? and no value": re.compile(rb"\?"),
    "reads and writes of files": re.compile(rb"\binto (outfile|dumpfile)\b"),
    "queries of the server's own tables": re.compile(rb"(?<![\w$.])`?(%b)`? ?\." % _SYSTEM),
    # A general log has these. A table or alias of that name would also stand on its own somewhere.
    IN_ROUTINES: re.compile(rb"^(?!.*\b(new|old)\b(?!\.)).*(?<![\w$.])(new|old)\."),
    "mysqldump's reads": re.compile(rb"^select /\*!40001 sql_no_cache \*/"),
}
_NUMBER = rb"(?<![\w$!.])(?:0x[0-9a-f]+|\d+\.?\d*(?:e[-+]?\d+)?|\.\d+)(?![\w$])"
_VALUE = re.compile(
    rb"(%b)|(%b)|(?:(?<![\w$])(?:_\w+ ?|[xbn]))?(?:%b)|%b" % (_NAME, _COMMENT, _QUOTED, _NUMBER),
    re.IGNORECASE | re.DOTALL,
)
_ONE = r"(?:[-+]? ?\?|NULL)"
_LIST = re.compile(rf"\( ?{_ONE}(?: ?, ?{_ONE})*+ ?\)", re.IGNORECASE)
_IN_LIST = re.compile(rf"\b(IN) ?{_LIST.pattern}", re.IGNORECASE)
_MORE_ROWS = re.compile(
    r"\b(VALUES? ?(\((?:[^()]|\([^()]*\))*+\)))(?: ?, ?\((?:[^()]|\([^()]*\))*+\))++", re.I
)


def first_words(sql: bytes) -> bytes:
    """In lower case, after any comments."""
    start = _START.match(sql)
    end = start.end() if start else 0
    return b" ".join(sql[end : end + 200].lower().split())


def _verb(words: bytes) -> bytes:
    verb = _VERB.match(words)
    return verb[0] if verb else b""


def _code(sql: bytes) -> bytes:
    """In lower case, without its texts and comments."""
    return b" ".join(re.sub(rb"(?s)(%b)|%b|%b" % (_NAME, _QUOTED, _COMMENT), rb"\1 ", sql).lower().split())


def why_left_out(sql: bytes, words: bytes) -> str | None:
    """What kind of statement it is, in the plural, if the lab does not replay that kind."""
    verb = _verb(words)
    if verb not in _READS and verb not in _WRITES:
        return _LEFT_OUT.get(verb, "administration and other statements")
    if sql.count(b"'") % 2 or sql.count(b'"') % 2 or _MAY_BE_LEFT_OUT.search(sql.lower()):
        code = _code(sql)
        return next((why for why, pattern in _BY_CODE.items() if pattern.search(code)), None)
    return None


def names_a_database(sql: bytes) -> bool:
    return bool(re.search(rb"\b(from|join|into|update|call) (`[^`]*`|[\w$]+) ?\.", _code(sql)))


def writes(sql: bytes) -> bool:
    verb = _verb(first_words(sql))
    return verb in _WRITES or (verb == b"with" and bool(re.search(rb"\) ?(update|delete)\b", _code(sql))))


def shape(sql: bytes) -> str:
    """With ? for each value, so that it holds none of the user's data. Lists of any length are alike."""
    plain = _VALUE.sub(lambda match: match[1] or (b" " if match[2] else b"?"), sql)
    text = re.sub(r"(?<=[=<>(,]) ?- ?\?", " ?", " ".join(plain.decode(errors="replace").split()))
    text = _MORE_ROWS.sub(r"\1, ...", _IN_LIST.sub(r"\1 (...)", text))
    half = LONGEST_SHAPE // 2
    return text if len(text) <= LONGEST_SHAPE else f"{text[:half]} … {digest(text)} … {text[-half:]}"
