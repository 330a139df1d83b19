"""The real git, CMake and make, on projects of a few lines."""

import os
import re
from pathlib import Path

import pytest

from benchlab.core.errors import LabError
from tests.support.mirror import pack
from tests.support.software import Installer, commit, git, script

CMAKE = """
cmake_minimum_required(VERSION 3.10)
project(standin C)
add_executable(mysqld main.c)
target_compile_definitions(mysqld PRIVATE "SUFFIX=\\"${CMAKE_BUILD_TYPE}${SUFFIX}\\"")
install(TARGETS mysqld DESTINATION bin)
"""
MAIN = """
#include <stdio.h>
#include "part/version.h"
int main(void) { puts("mysqld  Ver " VERSION "-" SUFFIX " for Linux\\n  --datadir=name"); }
"""


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "sync", lambda: None)
    # The stand-in's submodule is a local folder, which git does not follow by default.
    for name, value in (("COUNT", "1"), ("KEY_0", "protocol.file.allow"), ("VALUE_0", "always")):
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    return Installer(tmp_path / "root")


@pytest.fixture
def repo(tmp_path, host):
    commit(tmp_path / "part", {"version.h": '#define VERSION "8.0.1"'})
    commit(tmp_path / "repo", {"CMakeLists.txt": CMAKE, "main.c": MAIN})
    git(tmp_path / "repo", "submodule", "add", tmp_path / "part", "part")
    commit(tmp_path / "repo", {})
    return tmp_path / "repo"


def test_builds_are_kept_by_commit_and_options(host, repo):
    source = {"flavor": "facebook", "source": "git", "repo": str(repo)}
    first_commit = git(repo, "rev-parse", "HEAD")
    first = host.build(**source, ref="main")
    assert first["version"] == "8.0.1-Release"

    odd = host.build(**source, ref="main", cmake={"CMAKE_BUILD_TYPE": "Debug", "SUFFIX": "{{x}}"})
    assert odd["version"] == "8.0.1-Debug{{x}}"

    commit(repo, {"main.c": MAIN.replace('" VERSION "', "8.0.2")})
    assert host.build(**source, ref="main")["version"] == "8.0.2-Release"

    compiled_at = Path(first["mysqld"]).stat().st_ctime_ns
    repo.rename(repo.with_name("unreachable"))
    assert host.build(**source, ref=first_commit[:8]) == first
    assert Path(first["mysqld"]).stat().st_ctime_ns == compiled_at


def test_a_failed_compile_shows_its_error_and_keeps_its_log(host, repo):
    commit(repo, {"main.c": "int main(void) { return undeclared_thing; }"})
    with pytest.raises(LabError, match=r"compiling failed:\n.*main\.c:1.*error: .*undeclared_thing") as error:
        host.build(flavor="mysql", source="git", repo=str(repo), ref="main")
    log = Path(re.search(r"The whole log is (\S+)", str(error.value))[1])
    assert "-DCMAKE_BUILD_TYPE=Release" in log.read_text()
    assert host.leftovers() == []


@pytest.mark.parametrize("ref", ["mian", "HEAD", "abcdef12"])
def test_a_ref_that_does_not_exist(host, repo, ref):
    with pytest.raises(LabError, match=f"build b: .*has no branch, tag or commit '{ref}'"):
        host.build(flavor="mysql", source="git", repo=str(repo), ref=ref)


def test_a_repository_that_does_not_exist(tmp_path, host):
    with pytest.raises(LabError, match="does not appear to be a git repository"):
        host.build(flavor="mysql", source="git", repo=str(tmp_path / "absent"), ref="main")


def test_sysbench_from_source(tmp_path, host):
    repo = tmp_path / "sysbench"
    script(repo / "sysbench", "echo sysbench 1.1.0-abc --mysql-socket")
    recipe = r"DESTDIR =\nall:\ninstall:\n\tinstall -D sysbench $(DESTDIR)%s/bin/sysbench\n"
    script(repo / "template", f"printf '{recipe}' \"${{1#--prefix=}}\" > Makefile")
    commit(repo, {"configure.ac": "", "autogen.sh": "cp template configure"})
    git(repo, "tag", "1.1")
    found = host.sysbench(source="git", repo=str(repo), ref="1.1")
    assert found["version"] == "1.1.0-abc"
    assert Path(found["path"]).is_relative_to(host.lab.tools)


def reporting(*variables):
    """A project whose server gives these CMake variables as the suffix of its version."""
    suffix = ",".join(f"${{{name}}}" for name in variables)
    return {"CMakeLists.txt": CMAKE.replace("${CMAKE_BUILD_TYPE}${SUFFIX}", suffix)}


FB_VARIABLES = ("MYSQL_GITHASH", "MYSQL_GITDATE", "ROCKSDB_GITHASH", "ROCKSDB_GITDATE")


def test_fb_mysql_is_told_its_commits_and_gets_libcap(tmp_path, host, repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-02-03T04:05:06+01:00")
    rocksdb = commit(tmp_path / "rocksdb", {"Makefile": ""})
    git(repo, "submodule", "add", tmp_path / "rocksdb", "rocksdb")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2025-01-02T03:04:05-08:00")
    mysql = commit(repo, reporting(*FB_VARIABLES))
    commit(tmp_path / "rocksdb", {"Makefile": "later than the submodule's commit"})
    built = host.build(flavor="facebook", source="git", repo=str(repo), ref="main")
    assert built["version"] == f"8.0.1-{mysql},2025-01-02T03:04:05-08:00,{rocksdb},2024-02-03T04:05:06+01:00"
    assert "libcap-dev" in host.packages


def test_fb_mysql_from_a_tarball_has_no_commits_to_tell(tmp_path, host, repo):
    commit(repo, reporting(*FB_VARIABLES))
    archive = pack(
        tmp_path / "fb.tar.gz", {name: repo / name for name in ("CMakeLists.txt", "main.c", "part")}
    )
    built = host.build(flavor="facebook", source="url", url=archive.as_uri(), cmake={"MYSQL_GITHASH": "mine"})
    assert built["version"] == "8.0.1-mine,unknown,unknown,unknown"


def test_perconas_ldap_plugin_is_off_unless_asked_for(host, repo):
    commit(repo, reporting("WITH_PERCONA_AUTHENTICATION_LDAP"))
    source = {"flavor": "percona", "source": "git", "repo": str(repo), "ref": "main"}
    assert host.build(**source)["version"] == "8.0.1-OFF"
    assert host.build(**source, cmake={"WITH_PERCONA_AUTHENTICATION_LDAP": "ON"})["version"] == "8.0.1-ON"
