"""Logs in to a running server, or says in one sentence why it cannot."""

from __future__ import annotations

import ssl
from pathlib import Path
from typing import Any

import pymysql

from ..lab import HostError, Lab
from ..records.running import Login
from ..server.server import ACCESS_DENIED, Connection


def password_of(lab: Lab, login: Login) -> str:
    source = login.password_from
    if source and source not in lab.passwords:
        where = "the environment variable" if source.startswith("$") else "the Ansible variable"
        raise HostError(f"{where} {source.lstrip('$')} is not set; give it the password of {login.name}")
    return lab.passwords[source] if source else ""


def connection_to(lab: Lab, login: Login, seconds: float) -> Connection:
    """It has logged in once, and has no default database yet."""
    password = password_of(lab, login)
    options: dict[str, Any] = {} if login.socket else {"host": login.address, "port": login.port}
    if login.tls:
        options["ssl"] = ssl.create_default_context(cadata=login.trusted)
    socket = Path(login.socket) if login.socket else None
    connection = Connection(socket, seconds, password, password, login.user, options)
    try:
        with connection.session() as query:
            [(_, cipher)] = query("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
    except (pymysql.MySQLError, ssl.SSLError) as error:
        raise HostError(_why_not(login, error)) from None
    # Before 1.1.2, PyMySQL goes on without TLS if the server has none.
    if login.tls and not cipher:
        raise HostError(f"{login.name} offers no TLS at {login.place}; turn it on there, or set `tls: false`")
    return connection


def _why_not(login: Login, error: Exception) -> str:
    said = str(error.args[-1])
    if "certificate verify failed" in said:
        cause = said.partition("certificate verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return (
            f"the certificate of {login.name} is not trusted: {cause}. Give the file of the authority that "
            "signed it as `tls_ca`, and an `address` that the certificate names"
        )
    if error.args[0] in ACCESS_DENIED:
        return (
            f"{login.name} refused the login: {said}. Check `user` and its password, the host that the "
            "account is for, and whether it requires TLS"
        )
    return f"cannot connect to {login.name} at {login.place}: {said}"
