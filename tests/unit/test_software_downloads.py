"""Downloads from a loopback mirror, with a script in place of mysqld."""

import io
import os
import platform
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchlab.core.errors import LabError
from tests.support.mirror import ORACLE_KEY_FILE, pack, sha256
from tests.support.software import Installer, host_fixture, mirror_fixture, stand_in_server  # noqa: F401

PERCONA = {"flavor": "percona", "version": "8.4.2-2"}


@pytest.fixture
def server(tmp_path):
    return stand_in_server(tmp_path / "server", "8.4.2-2")


def refused(host, cause, **build):
    with pytest.raises(LabError, match=f"(?s)^build b: .*{cause}"):
        host.build(**build)
    assert host.leftovers() == []


def test_hosts_share_one_download_and_anyone_can_run_it(tmp_path, mirror, server):
    archive = mirror.percona("8.4.2-2", server)
    hosts = [Installer(tmp_path / f"root{number}", mirror.url) for number in range(3)]
    with ThreadPoolExecutor() as pool:
        builds = list(pool.map(lambda host: host.build(**PERCONA), hosts))
    assert [build["options"] for build in builds] == [["back_log", "datadir"]] * 3
    assert [path for path, _ in mirror.requests].count(f"/{archive.relative_to(mirror.folder)}") == 1
    assert Path(builds[0]["mysqld"]).stat().st_mode & 0o7777 == 0o755


def test_a_folder_serves_as_a_mirror(tmp_path, mirror):
    mirror.mariadb("11.8.9", stand_in_server(tmp_path / "server", "11.8.9-MariaDB"))
    host = Installer(tmp_path / "root", mirror.folder.as_uri())
    assert host.build(flavor="mariadb", version="11.8.9")["version"] == "11.8.9-MariaDB"


def test_a_version_that_does_not_exist(host):
    refused(host, "version was not found; tried.*Percona-Server-8.4.2-2-Linux.x86_64.glibc2.35", **PERCONA)


def test_a_wrong_checksum_is_tried_afresh(host, mirror, server):
    archive = mirror.percona("8.4.2-2", server)
    archive.write_bytes(archive.read_bytes() + b"\0")
    refused(host, f"wrong checksum.*{sha256(archive)}", **PERCONA)
    mirror.percona("8.4.2-2", server)
    assert host.build(**PERCONA)["version"] == "8.4.2-2"


def test_a_vendor_download_needs_a_published_sum_or_the_matrixs(host, mirror, server):
    archive = mirror.percona("8.4.2-2", server)
    Path(f"{archive}.sha256sum").unlink()
    refused(host, "cannot be checked.*give its `sha256`", **PERCONA)
    refused(host, "wrong checksum.*its entry says", **PERCONA, sha256="a" * 64)
    assert host.build(**PERCONA, sha256=sha256(archive).upper())["version"] == "8.4.2-2"


def test_a_cut_off_download_is_tried_afresh(host, mirror, server):
    build = {"flavor": "mysql", "source": "url", "url": mirror.address(mirror.percona("8.4.2-2", server))}
    mirror.cut_off = True
    refused(host, "cut off after 100 of", **build)
    mirror.cut_off = False
    assert host.build(**build)["version"] == "8.4.2-2"


@pytest.mark.parametrize("compression", ["gz", "xz", "bz2"])
@pytest.mark.parametrize("kept", [60, -4])
def test_a_file_that_was_cut_off_before_it_was_served_is_tried_afresh(
    host, mirror, server, compression, kept
):
    archive = pack(mirror.folder / f"nightly.tar.{compression}", server)
    build, whole = {"flavor": "mysql", "source": "url", "url": mirror.address(archive)}, archive.read_bytes()
    archive.write_bytes(whole[:kept])
    refused(host, "cut off", **build)
    archive.write_bytes(whole)
    assert host.build(**build)["version"] == "8.4.2-2"


def test_a_plain_tarball_that_ends_between_two_files(host, mirror, server):
    with tarfile.open(mirror.folder / "x.tar", "w") as tar:
        tar.add(server["bin"], "top/bin")
        end = tar.offset
    os.truncate(mirror.folder / "x.tar", end)
    refused(host, "cut off", flavor="mysql", source="url", url=f"{mirror.url}/x.tar")


def test_a_web_page_is_no_tarball(host, mirror):
    (mirror.folder / "x.tar.gz").write_text("<html>Please log in</html>")
    refused(host, "not a tarball", flavor="mysql", source="url", url=f"{mirror.url}/x.tar.gz")


def test_a_local_file_that_was_replaced_is_installed_anew(tmp_path, host):
    for version in ("9.0.1", "9.1.0"):
        archive = pack(tmp_path / "my builds/nightly.tar.gz", stand_in_server(tmp_path / "server", version))
        assert host.build(flavor="mysql", source="url", url=archive.as_uri())["version"] == version


@pytest.mark.parametrize("expired", [False, True])
def test_oracles_archive_is_the_second_try_and_its_signature_is_checked(tmp_path, host, mirror, expired):
    _, host.settings["oracle_keys"] = mirror.oracle(
        "8.4.2", stand_in_server(tmp_path / "s", "8.4.2"), expired
    )
    assert host.build(flavor="mysql", version="8.4.2")["version"] == "8.4.2"
    assert [(path.split("/")[1], code) for path, code in mirror.requests[:2]] == [
        ("Downloads", 404),
        ("archives", 200),
    ]


def test_a_signature_by_another_key_or_of_another_file_is_refused(tmp_path, host, mirror):
    archive, keys = mirror.oracle("8.4.2", stand_in_server(tmp_path / "server", "8.4.2"))
    host.settings["oracle_keys"] = {ORACLE_KEY_FILE: "A" * 40}
    refused(host, f"signed by {keys[ORACLE_KEY_FILE]}, which is not in", flavor="mysql", version="8.4.2")
    host.settings["oracle_keys"] = keys
    archive.write_bytes(archive.read_bytes() + b"\0\0\0\0")
    refused(host, "does not verify.*BAD signature", flavor="mysql", version="8.4.2")


def test_a_tarball_for_another_architecture(host, mirror, server):
    other = 62 if platform.machine() == "aarch64" else 183
    program = bytearray(Path("/bin/true").read_bytes())
    program[18:20] = other.to_bytes(2, "little")
    (server["bin"] / "mysqld").write_bytes(program)
    mirror.percona("8.4.2-2", server)
    refused(host, f"another architecture: .*this host is {platform.machine()}", **PERCONA)


def test_a_library_that_no_package_holds_is_named(tmp_path, host, mirror, server):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    subprocess.run(["cc", "-shared", "-o", "libabsent.so", "main.c"], cwd=tmp_path, check=True)
    link = ["cc", "main.c", "-L.", "-Wl,--no-as-needed", "-labsent", "-o", server["bin"] / "mysqld"]
    subprocess.run(link, cwd=tmp_path, check=True)
    mirror.percona("8.4.2-2", server)
    refused(host, "mysqld needs libabsent.so", **PERCONA)


@pytest.mark.parametrize("way", ["dots", "absolute", "symbolic link", "hard link"])
def test_a_tarball_cannot_write_outside_its_folder(tmp_path, host, mirror, way):
    outside = tmp_path / "outside"
    outside.write_text("mine")
    members = {
        "dots": [("top/../../../../../outside", tarfile.REGTYPE, "")],
        "absolute": [(str(outside), tarfile.REGTYPE, "")],
        "symbolic link": [("top/a", tarfile.SYMTYPE, str(tmp_path)), ("top/a/outside", tarfile.REGTYPE, "")],
        "hard link": [("top/a", tarfile.LNKTYPE, str(outside)), ("top/a", tarfile.REGTYPE, "")],
    }[way]
    with tarfile.open(mirror.folder / "x.tar", "w") as tar:
        for name, kind, target in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            tar.addfile(member, io.BytesIO())
    refused(host, "outside its folder", flavor="mysql", source="url", url=f"{mirror.url}/x.tar")
    assert outside.read_text() == "mine"


def test_cmake_options_are_not_dropped_for_a_binary_tarball(host, mirror, server):
    url = mirror.address(mirror.percona("8.4.2-2", server))
    refused(host, "holds no source code", flavor="mysql", source="url", url=url, cmake={"WITH_LTO": "ON"})
