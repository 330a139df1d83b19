"""Stand-ins for servers and their source, and the software role's steps without Ansible."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from benchlab.core.errors import LabError
from benchlab.host.install import info, states
from benchlab.host.lab import HostError, Lab
from benchlab.study.software import actions
from tests.support.mirror import serving

FACTS = {"os_id": "debian", "os_version": "12", "os_like": [], "arch": "x86_64", "libc": "2.36"}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)
    return path


def stand_in_server(folder, version, calls="/dev/null"):
    """Answers --version and --help only. Returns its folders, for a tarball."""
    banner = f"mysqld  Ver {version} for Linux on x86_64"
    script(
        folder / "bin/mysqld",
        f"echo >> {calls}\necho '{banner}'\necho '  -h, --datadir=name\n  --back-log=#'",
    )
    return {"bin": folder / "bin"}


def git(repo, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@lab.example"]
    command = ["git", "-C", repo, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(repo, files):
    repo.mkdir(exist_ok=True)
    git(repo, "init", "--initial-branch=main")
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "--message=Change")
    return git(repo, "rev-parse", "HEAD")


def source_that_needs_boost(version="1_77_0"):
    """The files of a server that, as MySQL 8.0, takes Boost from WITH_BOOST. It reports Boost's version."""
    return {
        "CMakeLists.txt": f"""
cmake_minimum_required(VERSION 3.10)
project(standin NONE)
include(cmake/boost.cmake)
find_file(HEADER boost/version.hpp PATHS ${{WITH_BOOST}}/${{BOOST_PACKAGE_NAME}} extra/boost/boost_{version}
          NO_DEFAULT_PATH)
file(READ ${{HEADER}} BOOST)
configure_file(mysqld.in mysqld @ONLY)
install(PROGRAMS ${{CMAKE_BINARY_DIR}}/mysqld DESTINATION bin)
""",
        "cmake/boost.cmake": f'# Not boost_1_55_0.\nSET(BOOST_PACKAGE_NAME "boost_{version}")\n',
        "mysqld.in": "#!/bin/sh\necho 'mysqld  Ver 8.0.32-@BOOST@ for Linux'\necho '  --datadir=name'\n",
    }


class Installer:
    """Follows roles/software, but installs no packages."""

    def __init__(self, root, mirror=""):
        root.mkdir()
        self.lab = Lab(str(root))
        self.settings = {"facts": FACTS, "mirror": mirror}
        self.boost_sums, self.profile = {}, False
        self.packages, self.warnings = [], []  # that the last installation asked for, and gave

    def build(self, **build):
        return self._install("build", {"b": build})["b"]

    def allocator(self, **allocator):
        return self._install("allocator", {"a": allocator})["a"]

    def sysbench(self, **sysbench):
        return self._install("sysbench", sysbench)["sysbench"]

    def artifacts(self, kind, entries):
        return actions.wanted(kind, entries, profiled=self.profile, **self.settings).returned.artifacts

    def _install(self, kind, entries):
        artifacts = self.artifacts(kind, entries)
        try:
            for artifact in info.look(self.lab, artifacts, [], required=False).returned.missing_artifacts:
                self._install_artifact(artifact)
            found = info.look(self.lab, artifacts, [], required=True)
        except HostError as error:
            raise LabError(str(error)) from None
        self.warnings = found.warnings
        return found.returned.installed

    def _install_artifact(self, artifact):
        archive = self.upload(artifact)
        try:
            needs = states.staged(self.lab, artifact, archive).returned
            self.packages = needs.packages
            boost = needs.boost and self.upload(
                artifact, needs.boost, self.settings["mirror"], self.boost_sums
            )
            states.present(self.lab, artifact, boost)
        except HostError:
            if not artifact.is_pinned:
                actions.archive_absent(artifact)
            raise

    def upload(self, artifact, *boost):
        archive = actions.archive_present(artifact, *boost).returned.archive
        (self.lab.root / "staging").mkdir(exist_ok=True)
        return Path(shutil.copy(archive, self.lab.root / "staging")).name

    def leftovers(self):
        return [*self.lab.root.glob("builds/*"), *self.lab.root.glob("staging/*")]


@pytest.fixture(name="mirror")
def mirror_fixture(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "sync", lambda: None)
    with serving(tmp_path / "mirror") as served:
        yield served


@pytest.fixture(name="host")
def host_fixture(tmp_path, mirror):
    return Installer(tmp_path / "root", mirror.url)
