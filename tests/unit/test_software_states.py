"""What each state of the software module changes and reports, with a script in place of mysqld."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

from benchlab.host.install import states
from benchlab.host.install.artifact import parse_artifact
from benchlab.host.lab import HostError, Lab
from benchlab.study.software import actions
from tests.support.software import host_fixture, mirror_fixture, stand_in_server  # noqa: F401

BUILDS = {name: {"flavor": "percona", "version": f"8.4.{n}-{n}"} for name, n in (("old", 2), ("new", 3))}


@pytest.fixture
def builds(tmp_path, host, mirror):
    for entry in BUILDS.values():
        mirror.percona(entry["version"], stand_in_server(tmp_path / "server", entry["version"]))
    return host.artifacts("build", BUILDS)


@pytest.fixture
def installed(host, builds):
    return [Path(host.build(**entry)["basedir"]) for entry in BUILDS.values()]


def checking(host):
    return Lab(str(host.lab.root), check_mode=True)


def test_each_step_changes_once(host, builds):
    build = builds[0]
    assert [actions.archive_present(build).changed for _ in range(2)] == [True, False]
    archive = host.upload(build)
    assert [states.staged(host.lab, build, archive).changed for _ in range(2)] == [True, False]
    assert [states.present(host.lab, build).changed for _ in range(2)] == [True, False]
    assert not states.staged(host.lab, build, host.upload(build)).changed
    assert host.leftovers() == [build.home(host.lab)]
    assert [states.absent(host.lab, [build]).changed for _ in range(2)] == [True, False]
    assert host.leftovers() == []
    assert [actions.archive_absent(build).changed for _ in range(2)] == [True, False]


def test_check_mode_shows_an_installation_and_makes_none(host, mirror, builds):
    assert actions.archive_present(builds[0], check_mode=True).changed
    assert states.staged(checking(host), builds[0]).changed
    outcome = states.present(checking(host), builds[0])
    assert (outcome.changed, outcome.diff.after) == (True, f"build old: {builds[0].home(host.lab)}\n")
    assert (list(host.lab.root.iterdir()), mirror.requests) == ([], [])


def test_a_step_that_was_left_out_is_named(host, builds):
    with pytest.raises(HostError, match="build old: copy its archive into"):
        states.staged(host.lab, builds[0])
    with pytest.raises(HostError, match=r"build old: .*use `state: staged` first"):
        states.present(host.lab, builds[0])


def test_absent_removes_only_the_named_copy(host, builds, installed):
    outcome = states.absent(checking(host), builds[:1])
    assert (outcome.changed, outcome.diff.before) == (True, f"build old: {installed[0]}\n")
    assert installed[0].is_dir()
    states.absent(host.lab, builds[:1])
    assert host.leftovers() == installed[1:]


def test_absent_leaves_a_path_and_a_package_alone(tmp_path, host):
    stand_in_server(tmp_path / "mine", "8.4.2")
    mine = host.artifacts(
        "build", {"b": {"flavor": "mysql", "source": "path", "path": str(tmp_path / "mine")}}
    )
    packaged = host.artifacts("allocator", {"a": {"library": "jemalloc"}}) + host.artifacts("sysbench", {})
    assert not states.absent(host.lab, mine + packaged).changed
    assert (tmp_path / "mine/bin/mysqld").is_file()


def test_absent_removes_nothing_while_an_instance_uses_one_of_the_copies(host, builds, installed):
    (host.lab.root / "instances/one").mkdir(parents=True)
    (host.lab.root / "instances/one/my.cnf").write_text(f"[mysqld]\nbasedir = {installed[1]}\n")
    for lab in (checking(host), host.lab):
        with pytest.raises(HostError, match=r"build new: .*the instance one uses it"):
            states.absent(lab, builds)
    assert sorted(host.leftovers()) == installed
    assert states.absent(host.lab, builds[:1]).changed


def test_absent_waits_for_a_study_but_not_for_an_abandoned_provisioning(host, builds, installed):
    lock = {"id": "a" * 32, "description": "the study 'nightly'", "gives_way": False, "since": "today"}
    host.lab.lock_file.write_text(json.dumps(lock))
    with pytest.raises(HostError, match="in use by the study 'nightly'"):
        states.absent(host.lab, builds)
    assert sorted(host.leftovers()) == installed
    host.lab.lock_file.write_text(json.dumps({**lock, "id": "provision", "gives_way": True}))
    assert states.absent(host.lab, builds).changed


@pytest.mark.parametrize("folder", ["", "..", "../datasets", "/srv"])
def test_an_artifact_cannot_name_a_folder_outside_its_place(builds, folder):
    with pytest.raises(HostError, match="cannot be the folder"):
        parse_artifact({**asdict(builds[0]), "folder": folder})


def test_an_entry_is_no_artifact():
    with pytest.raises(HostError, match="that artifact_info returns"):
        parse_artifact(BUILDS["old"])
