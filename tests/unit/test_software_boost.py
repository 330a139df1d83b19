"""Boost from a loopback mirror, for a CMake project of a few lines that looks for it as MySQL does."""

import pytest

from benchlab.core.errors import LabError
from tests.support.mirror import pack, sha256
from tests.support.software import commit, host_fixture, mirror_fixture, script, source_that_needs_boost  # noqa: F401


def from_git(repo, files):
    commit(repo, files)
    return {"flavor": "mysql", "source": "git", "repo": str(repo), "ref": "main"}


def test_the_version_that_the_source_names_is_fetched_once_for_git_and_tarballs(tmp_path, host, mirror):
    host.boost_sums = {"1.59.0": sha256(mirror.boost("1.59.0"))}
    files = source_that_needs_boost("1_59_0")
    assert host.build(**from_git(tmp_path / "repo", files))["version"] == "8.0.32-mirrored"
    archive = pack(tmp_path / "mysql.tar.gz", {name: tmp_path / "repo" / name for name in files})
    assert host.build(flavor="percona", source="url", url=archive.as_uri())["version"] == "8.0.32-mirrored"
    assert mirror.requests == [("/release/1.59.0/source/boost_1_59_0.tar.bz2", 200)]
    assert list(host.lab.root.glob("staging/*")) == []


@pytest.mark.parametrize("folder", ["boost", "extra/boost"])
def test_a_source_that_holds_boost_fetches_none(tmp_path, host, mirror, folder):
    files = source_that_needs_boost() | {f"{folder}/boost_1_77_0/boost/version.hpp": "own"}
    assert host.build(**from_git(tmp_path / "repo", files))["version"] == "8.0.32-own"
    assert mirror.requests == []


def test_the_users_boost_is_taken(tmp_path, host, mirror):
    script(tmp_path / "mine/boost_1_77_0/boost/version.hpp", "").write_text("mine")
    build = from_git(tmp_path / "repo", source_that_needs_boost())
    assert host.build(**build, cmake={"WITH_BOOST": str(tmp_path / "mine")})["version"] == "8.0.32-mine"
    assert mirror.requests == []


@pytest.mark.parametrize(
    ("version", "cause"),
    [
        ("1.77.0", "wrong checksum: .* says fc9f85fc030e"),
        ("1.73.0", "there is no file at\n.*/release/1.73.0/source/boost_1_73_0.tar.bz2"),
        ("1.99.0", "its checksum is not known; add it to benchlab_boost_sums"),
    ],
)
def test_a_boost_that_cannot_be_had_or_checked_installs_nothing(tmp_path, host, mirror, version, cause):
    mirror.boost("1.77.0")
    mirror.boost("1.99.0")
    with pytest.raises(LabError, match=f"build b needs Boost {version}: {cause}"):
        host.build(**from_git(tmp_path / "repo", source_that_needs_boost(version.replace(".", "_"))))
    assert list(host.lab.root.glob("builds/*")) == []
