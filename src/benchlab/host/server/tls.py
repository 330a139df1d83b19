"""A throwaway certificate, and what sysbench needs to trust that of a running server."""

from __future__ import annotations

import os
import ssl

from ..lab import HostError, Lab
from ..programs import attempt
from ..records.running import TRUSTED_FILE, Login

# In the folder `run`.
FILES = ("tls-key.pem", "tls-cert.pem")
OPENSSL_FILE = "openssl.cnf"
# sysbench 1.0 always loads a client certificate, which a server that does not know it would refuse.
# OpenSSL sends none if it may sign only in a way that the certificate's key cannot.
_NO_CLIENT_CERTIFICATE = """openssl_conf = lab
[lab]
ssl_conf = ssl
[ssl]
system_default = client
[client]
MinProtocol = TLSv1.2
ClientSignatureAlgorithms = ed448
"""


def make_certificate(lab: Lab) -> None:
    key, certificate = (lab.run / name for name in FILES)
    if certificate.exists():
        return
    request = "req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    files = ("-keyout", key, "-out", certificate)
    status, _, errors = attempt("openssl", *request.split(), *names, *files, timeout=None)
    if status:
        raise HostError(f"openssl could not make a certificate: {errors.strip()[-300:]}")
    os.chown(key, lab.server_user.pw_uid, lab.server_user.pw_gid)


def prepare_client(lab: Lab, login: Login) -> None:
    if login.tls:
        make_certificate(lab)
        trusted = login.trusted or _system_authorities()
        lab.write_for_server_user(lab.run / TRUSTED_FILE, trusted.encode())
        lab.write_for_server_user(lab.run / OPENSSL_FILE, _NO_CLIENT_CERTIFICATE.encode())


def _system_authorities() -> str:
    found = ssl.create_default_context().get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, found))
