"""An entry under `servers`: a server that is already running, and that the lab does not start."""

import os
import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from benchlab.host.data.dump_file import SYSTEM_DATABASES
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.section import Count, MatrixPart, Name, ServerOptions, Switch, Text
from benchlab.matrix.software import HostPath, VariableName, matching

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)
Address = Annotated[
    Text,
    matching(r"[\w.-]+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]+", "a host's name or address, without a port"),
]
DatabaseName = Annotated[Text, matching(r"[\w$-]{1,64}", "a name of letters, digits, _ and -")]


class ServerEntry(MatrixPart):
    address: Address | None = None
    port: Annotated[Count, Field(ge=1, le=65_535)] = 3306
    socket: HostPath | None = None
    user: Name
    password_env: VariableName | None = None
    password_var: VariableName | None = None
    database: DatabaseName
    tls: Switch | None = None  # as `client.tls`, unless there is a `tls_ca`
    tls_ca: Annotated[Text, Field(min_length=1)] | None = None  # on the control node
    set_globals: Switch = False
    mysqld: ServerOptions = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _no_password_in_the_file(cls, written: object) -> object:
        if isinstance(written, dict) and "password" in written:
            raise MistakeError(
                "a matrix is kept with its results, so it takes no password. Name an environment variable "
                "with `password_env`, or one of Ansible Vault with `password_var`",
                "password",
            )
        return written

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.address) == bool(self.socket):
            raise MistakeError("give one of `address` and `socket`")
        if self.password_env and self.password_var:
            raise MistakeError("give `password_env` or `password_var`, not both", "password_var")
        if self.socket and (self.tls or self.tls_ca):
            raise MistakeError("TLS needs an `address` that the certificate names", "socket")
        if self.tls is False and self.tls_ca:
            raise MistakeError("`tls: false` leaves this unused; remove one", "tls_ca")
        if self.database.lower() in SYSTEM_DATABASES:
            raise MistakeError(f"{self.database} is the server's own; name an empty database", "database")
        return self

    @property
    def password_from(self) -> str | None:
        return f"${self.password_env}" if self.password_env else self.password_var

    @property
    def identity(self) -> dict[str, object]:
        """Another account or password measures the same thing."""
        place = {"socket": self.socket} if self.socket else {"address": self.address, "port": self.port}
        return {**place, "tls": bool(self.tls or self.tls_ca)}

    def authorities(self) -> str | None:
        """Only the certificates, since such a file may hold a key too."""
        if not self.tls_ca:
            return None
        try:
            found = _CERTIFICATE.findall(Path(self.tls_ca).read_text(encoding="utf-8", errors="replace"))
        except OSError as error:
            raise MistakeError(f"{self.tls_ca}: {error.strerror}") from error
        if not found:
            raise MistakeError(f"{self.tls_ca} holds no certificate in PEM format")
        return "\n".join([*found, ""])

    def resolved(self, folder: Path, client_tls: bool) -> Self:
        file = self.tls_ca and str((folder / os.path.expanduser(self.tls_ca)).absolute())  # noqa: PTH111
        tls = bool(file or (client_tls and self.address)) if self.tls is None else self.tls
        return self.model_copy(update={"tls_ca": file, "tls": tls})
