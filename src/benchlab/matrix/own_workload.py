"""An entry under `workloads`: the user's own Lua script, queries or transactions."""

import posixpath
import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from benchlab.matrix.mistakes import MistakeError, one_of
from benchlab.matrix.section import MatrixPart, Name, Switch, Text, is_unset
from benchlab.matrix.sql.keys import DumpEntry, Queries, TransactionEntry

# sysbench takes the last of a repeated option, so these would silently change what a cell measures.
_LAB_CLIENT_OPTIONS = re.compile(
    r"(num-)?threads|(max-|warmup-)?time|events|max-requests|(tx-)?rate|rand-(type|seed)|db-(driver|ps-mode)"
    r"|mysql-(host|port|socket|user|password|db|ssl(-(ca|cert|key|cipher))?|dry-run)"
    r"|report-(interval|checkpoints)|histogram|percentile|verbosity|config-file|forced-shutdown"
)


def _relative_file(path: str) -> str:
    if path != posixpath.normpath(path) or path.startswith("/") or posixpath.basename(path) in (".", ".."):
        raise ValueError(f"{path!r} is not a file's path from the script's folder")
    return path


class OwnWorkload(MatrixPart):
    script: Name | None = None
    sql: Queries | None = None
    replay: Annotated[str, BeforeValidator(lambda v: one_of("mode", v, ("once", "reads")))] | None = Field(
        default=None, exclude_if=is_unset
    )
    transactions: Annotated[list[TransactionEntry], Field(min_length=1, max_length=1000)] | None = None
    # A model has a method of that name.
    dump: DumpEntry | None = Field(default=None, alias="schema")
    include: Annotated[list[Name], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = Field(
        default_factory=list
    )
    options: dict[Annotated[Text, Field(pattern=r"^[A-Za-z][\w-]*$")], Text] = Field(default_factory=dict)
    # Unless the user says otherwise, assume the worst: the data is restored after it.
    writes: Switch = True
    # None until the host's sysbench has been asked what the script defines.
    prepare: Switch | None = None
    # The text of `script` and `include` by path from the script's folder, filled in on loading.
    files: dict[Annotated[str, AfterValidator(_relative_file)], str] = Field(default_factory=dict)
    # Set on loading if the matrix has `servers`: its SQL then names no database.
    in_any_database: Annotated[bool, Field(exclude_if=lambda is_so: not is_so)] = False

    @property
    def statements(self) -> Queries | list[TransactionEntry] | None:
        return self.sql or self.transactions

    @property
    def has_own_data(self) -> bool:
        return bool(self.dump or (self.script and self.prepare is not False))

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [key for key in ("script", "sql", "transactions") if getattr(self, key)]
        if len(given) != 1:
            raise MistakeError("give one of `script`, `sql` and `transactions`", *given[1:2])
        for key in ("include", "options", "prepare"):
            if getattr(self, key) and not self.script:
                raise MistakeError("this is for a `script` only; remove it", key)
        if self.replay and not self.sql:
            raise MistakeError("this is for a log under `sql` only; remove it", "replay")
        if self.prepare and self.dump:
            raise MistakeError(
                "the data comes from `schema` or from the script's prepare; keep one", "prepare"
            )
        return self

    @model_validator(mode="after")
    def _leaves_the_run_to_the_lab(self) -> Self:
        for name in self.options:
            if _LAB_CLIENT_OPTIONS.fullmatch(name.replace("_", "-")):
                fix = (
                    "use the matrix's own keys: axes.threads, axes.rate, duration, events, dataset or client"
                )
                raise MistakeError(f"the lab sets sysbench's --{name}; {fix}", "options", name)
        return self
