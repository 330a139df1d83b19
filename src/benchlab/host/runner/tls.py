"""A throwaway certificate, for matrices that ask for TLS."""

from __future__ import annotations

import os
import subprocess

from ..lab import HostError, Lab


def make_certificate(lab: Lab) -> None:
    key, certificate = lab.run / "tls-key.pem", lab.run / "tls-cert.pem"
    if certificate.exists():
        return
    request = "req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    done = subprocess.run(
        ["openssl", *request.split(), *names, "-keyout", str(key), "-out", str(certificate)],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise HostError(f"openssl could not make a certificate: {done.stderr.strip()[-300:]}")
    os.chown(key, lab.server_user.pw_uid, lab.server_user.pw_gid)
