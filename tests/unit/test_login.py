"""A stand-in for a sysbench whose client library is too old for the server."""

import os

import pytest

from benchlab.host import lock
from benchlab.host.lab import HostError, Lab
from benchlab.host.runner import loading
from benchlab.host.runner.server import Server


def test_a_missing_authentication_plugin_is_explained_before_any_data_is_loaded(open_folder, monkeypatch):
    lab, old = Lab(str(open_folder / "login")), open_folder / "old-sysbench"
    lock.claim(lab, {"id": "test", "description": "a test", "gives_way": True})
    old.write_text("""#!/bin/sh
echo "$@" >> ../calls
echo "FATAL: error 2059: Authentication plugin 'caching_sha2_password' cannot be loaded"; exit 1
""")
    old.chmod(0o755)
    monkeypatch.setattr(Server, "answers", lambda _: True)
    monkeypatch.setattr(os, "setpgid", lambda *_: None)
    schema = {"name": "sbtest", "script": {"name": "oltp_read_only"}, "arguments": ["prepare"]}
    job = {
        "lease": "test",
        "server": {},
        "upgrade_from": None,
        "client": {"path": str(old), "arguments": [], "cpus": None, "tls": False, "answer_seconds": 30},
        "dataset": {"key": "data", "schemas": [schema], "load_seconds": 30},
    }
    with pytest.raises(HostError, match=r"caching_sha2_password.*client library lacks"):
        loading.load(lab, job)
    [call] = (lab.run / "calls").read_text().splitlines()
    assert call.endswith(" probe")
