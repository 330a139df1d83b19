"""Real servers and allocators, installed each way and measured.

The vendors' tarballs are stand-ins: conda's MySQL and Debian's MariaDB, repacked and served on loopback.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from benchlab.catalog.systems import SYSTEMS
from benchlab.host.install import distro
from tests.support.lab import MARIADB, MYSQL
from tests.support.mirror import serving
from tests.support.software import Installer

ONE_CELL = {"workload": "point-query", "threads": 1}


@pytest.fixture(scope="module")
def mysql(tmp_path_factory):
    base = Path(Installer(tmp_path_factory.mktemp("conda") / "root").build(**MYSQL)["basedir"])
    return {"bin/mysqld": base / "bin/mysqld", "lib": base / "lib", "share": base / "share/mysql"}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with serving(tmp_path / "mirror") as served:
        yield served


def measured(lab, folder, matrix, **variables):
    run = lab.run(folder, matrix, "--", "-e", json.dumps(variables))
    assert run.returncode == 0, run.output
    rows = run.rows
    assert rows
    assert all(row["status"] == "ok" and float(row["qps"]) > 0 for row in rows), rows
    return rows


def test_percona_by_version(lab, tmp_path, mysql, mirror):
    # A root that is kept between sessions has the build already.
    for copy in lab.root.glob("builds/percona-8.4.2-2-*"):
        shutil.rmtree(copy)
    archive = mirror.percona("8.4.2-2", mysql)
    matrix = {"builds": {"ps": {"flavor": "percona", "version": "8.4.2-2"}}, "axes": ONE_CELL}
    [row] = measured(lab, tmp_path, matrix, benchlab_mirror=mirror.url)
    assert row["server_version"].startswith("8.4.2")
    assert (f"/{archive.relative_to(mirror.folder)}", 200) in mirror.requests


@pytest.mark.slow
def test_mysql_and_mariadb_by_version(lab, tmp_path, mysql, mirror):
    distro.unpack(list(SYSTEMS["debian", "12"].servers["mariadb"]), tmp_path, tmp_path / "mariadb")
    version = re.search(r"%3a([\d.]+)", next(tmp_path.glob("packages/mariadb-server-core*")).name)[1]
    mirror.mariadb(version, {"": tmp_path / "mariadb/usr"})
    _, keys = mirror.oracle("8.4.2", mysql)
    builds = {
        "8.4.2": {"flavor": "mysql", "version": "8.4.2"},
        version: {"flavor": "mariadb", "version": version},
    }
    matrix = {"builds": builds, "axes": ONE_CELL}
    rows = measured(lab, tmp_path, matrix, benchlab_mirror=mirror.url, benchlab_oracle_keys=keys)
    assert {row["build"]: row["server_version"].partition("-")[0] for row in rows} == {v: v for v in builds}


@pytest.mark.slow
def test_two_jemalloc_versions_each_show_their_own_file(lab, tmp_path):
    allocators = {v: {"library": "jemalloc", "source": "conda", "version": v} for v in ("4.5.0", "5.2.1")}
    axes = {**ONE_CELL, "allocator": list(allocators)}
    rows = measured(lab, tmp_path, {"builds": {"maria": MARIADB}, "allocators": allocators, "axes": axes})
    loaded = {row["allocator"]: Path(row["allocator_loaded"]) for row in rows}
    assert loaded.keys() == allocators.keys()
    for version, file in loaded.items():
        assert f"{version}-0-g".encode() in file.read_bytes()


def upstream_tarball(package, folder):
    """Through apt, with source lists of its own."""
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    template = f"--format=deb-src [signed-by={keyring}] $(REPO_URI) $(RELEASE) main"
    wanted = ["Identifier: Packages", "Origin: Debian", "Label: Debian"]
    lines = subprocess.check_output(["apt-get", "indextargets", template, *wanted], text=True).splitlines()
    if not lines:
        pytest.skip("needs Debian's source packages")
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text("\n".join(sorted(set(lines))))
    places = {
        "Etc::sourcelist": "sources.list",
        "Etc::sourceparts": "none",
        "State::lists": "lists",
        "Cache": "",
    }
    apt = ["apt-get", *(f"-oDir::{key}={folder / name}" for key, name in places.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "source", "--download-only", package], cwd=folder, check=True)
    return next(folder.glob("*.orig.tar.*[z2]"))


@pytest.mark.slow
def test_jemalloc_from_its_source_tarball(lab, tmp_path):
    tarball = upstream_tarball("jemalloc", tmp_path / "apt")
    version = re.search(r"_([\d.]+)\.orig", tarball.name)[1]
    own = {"library": "jemalloc", "url": tarball.as_uri(), "version": version, "configure": ["--disable-cxx"]}
    matrix = {
        "builds": {"maria": MARIADB},
        "allocators": {"own": own},
        "axes": {**ONE_CELL, "allocator": "own"},
    }
    [row] = measured(lab, tmp_path, matrix)
    assert Path(row["allocator_loaded"]).is_relative_to(lab.root / "allocators")
    assert b"libstdc++" not in Path(row["allocator_loaded"]).read_bytes()
