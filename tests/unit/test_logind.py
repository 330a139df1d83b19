"""The policies that the virtual machine does not have, against a stand-in for logind."""

import json
import pwd

import pytest

from benchlab.host.lab import HostError, Lab
from benchlab.host.machine import logind


class Logind:
    """Reads its drop-ins on a signal, and adds their users to its own."""

    def __init__(self, root):
        self.root, self.drop_ins = root, root / "run/systemd/logind.conf.d"
        self.kills_all, self.only, self.excluded, self.added = True, [], [], []
        self.is_deaf = False
        (root / "run/systemd/system").mkdir(parents=True)
        (root / "proc/self").mkdir(parents=True)
        (root / "proc/self/cgroup").write_text("0::/user.slice/user-1000.slice/session-c4.scope\n")

    def output(self, program, *_):
        if program == "busctl":
            values = (self.kills_all, self.only, self.excluded + self.added)
            return "".join(json.dumps({"data": value}) + "\n" for value in values)
        if not self.is_deaf:
            settings = (
                path.read_text().partition("KillExcludeUsers=")[2] for path in self.drop_ins.glob("*")
            )
            self.added = " ".join(settings).split()
        return ""


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Logind(tmp_path / "system")
    monkeypatch.setattr(logind, "output", host.output)
    monkeypatch.setattr(logind, "RELOAD_SECONDS", 0)
    monkeypatch.setattr(pwd, "getpwuid", lambda uid: pwd.struct_passwd(("ann", "", uid, uid, "", "", "")))
    return host


@pytest.fixture
def root(tmp_path):
    (tmp_path / "lab/state").mkdir(parents=True)
    return Lab(str(tmp_path / "lab"))


@pytest.mark.parametrize(
    ("kills_all", "only", "excluded", "killed"),
    [
        (False, [], [], set()),
        (True, [], [], {"ann", "bob"}),
        (True, [], ["ann"], {"bob", "root"}),
        (False, ["ann"], [], {"ann"}),
        (True, ["ann", "bob"], ["bob"], {"ann"}),
    ],
)
def test_whom_logind_kills(kills_all, only, excluded, killed):
    assert set(filter(logind.Policy(kills_all, only, excluded).kills, ("ann", "bob", "root"))) == killed


@pytest.mark.parametrize(("excluded", "spared"), [([], ["root", "ann"]), (["bob"], ["bob", "ann"])])
def test_only_the_ssh_user_is_excepted_and_only_until_teardown(host, root, excluded, spared):
    host.excluded = excluded
    assert logind.kills_at_logout(host.root) is True
    assert logind.spare(root, str(host.root)).changed
    assert (host.excluded + host.added, logind.kills_at_logout(host.root)) == (spared, False)
    assert not logind.spare(root, str(host.root)).changed
    assert logind.restore(root).for_ansible(False) == {"changed": True, "warning_messages": []}
    assert (host.added, host.drop_ins.exists(), list(root.state.iterdir())) == ([], False, [])


def test_a_change_that_does_not_take_is_an_error_and_is_still_undone(host, root):
    host.is_deaf = True
    with pytest.raises(HostError, match="did not take up"):
        logind.spare(root, str(host.root))
    logind.restore(root)
    assert not host.drop_ins.exists()


def test_check_mode_changes_nothing(host, root):
    root.check_mode = True
    assert logind.spare(root, str(host.root)).changed
    assert (host.drop_ins.exists(), list(root.state.iterdir())) == (False, [])


def test_a_host_without_systemd_is_not_asked(host):
    (host.root / "run/systemd/system").rmdir()
    assert logind.kills_at_logout(host.root) is None
