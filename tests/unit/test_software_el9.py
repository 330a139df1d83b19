"""The EL9 path, with scripts in place of dnf and rpm, and a package laid out as EL9's mariadb-server."""

import os
import tarfile

import pytest

from benchlab.host.install import distro, info, states
from tests.support.software import FACTS, Installer, script, stand_in_server

EL9 = {**FACTS, "os_id": "rocky", "os_version": "9.5", "os_like": ["rhel"], "libc": "2.34"}


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sync", lambda: None)
    monkeypatch.setattr(distro, "manager", lambda: "dnf")
    monkeypatch.setenv("PATH", f"{tmp_path}/tools:{os.environ['PATH']}")
    script(tmp_path / "tools/dnf", f"cp {tmp_path}/server.rpm .")
    script(tmp_path / "tools/rpm2archive", "cat")
    script(
        tmp_path / "tools/rpm",
        "echo 'libprivate.so.1()(64bit)'; [ $2 != --requires ] || echo 'libaio.so.1()(64bit)'",
    )
    installer = Installer(tmp_path / "root")
    installer.settings["facts"] = EL9
    return installer


def artifact_for(host, **build):
    return host.artifacts("build", {"b": build})[0]


def test_the_unpacked_server_is_used_and_the_hosts_own_is_neither_run_nor_installed(tmp_path, host):
    # The absolute link leads to the host's own server, for which this one stands.
    stand_in_server(tmp_path / "usr", "10.3.0-MariaDB")
    stand_in_server(tmp_path / "package", "10.5.27-MariaDB")
    link = tarfile.TarInfo("./usr/sbin/mariadbd")
    link.type, link.linkname = tarfile.SYMTYPE, f"{tmp_path}/usr/bin/mysqld"
    with tarfile.open(tmp_path / "server.rpm", "w:gz") as tar:
        tar.add(tmp_path / "package/bin/mysqld", f".{link.linkname}")
        tar.addfile(link)
    artifact = artifact_for(host, flavor="mariadb", source="distro")
    needed = states.staged(host.lab, artifact).returned.packages
    states.present(host.lab, artifact)
    found = info.look(host.lab, [artifact], [], required=True).returned
    assert found.installed["b"]["version"] == "10.5.27-MariaDB"
    assert needed == ["libaio.so.1()(64bit)"]
    assert artifact.packages == ["dnf-plugins-core"]


@pytest.mark.parametrize(
    ("flavor", "packages"),
    [("facebook", {"libcap-devel", "perl", "libatomic"}), ("mariadb", {"epel-release", "fmt-devel"})],
)
def test_compiling_gets_what_a_minimal_system_lacks(host, flavor, packages):
    artifact = artifact_for(host, flavor=flavor, source="url", url="http://127.0.0.1/never-fetched.tar.gz")
    assert packages <= set(artifact.toolchain)
