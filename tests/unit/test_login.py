"""A stand-in for a sysbench whose client library is too old for the server."""

import pytest

from benchlab.host import lease
from benchlab.host.lab import HostError, Lab
from benchlab.host.runner.sysbench import Sysbench


def test_a_missing_authentication_plugin_is_explained(open_folder):
    lab, old = Lab(str(open_folder / "login")), open_folder / "old-sysbench"
    lease.claim(lab, {"id": "test", "description": "a test", "gives_way": True})
    old.write_text("""#!/bin/sh
echo "FATAL: error 2059: Authentication plugin 'caching_sha2_password' cannot be loaded"; exit 1
""")
    old.chmod(0o755)
    client = {"path": str(old), "arguments": [], "cpus": None, "tls": False, "answer_seconds": 30}
    with pytest.raises(HostError, match=r"caching_sha2_password.*client library lacks"):
        Sysbench(lab, client).log_in("sbtest")
