"""The roles under the real Ansible, with a script in place of mysqld."""

import json

import pytest

from tests.support.mirror import pack, serving, sha256
from tests.support.playbook import run_playbook
from tests.support.software import FACTS, commit, source_that_needs_boost, stand_in_server

PLAYBOOK = """
- hosts: all
  gather_facts: false
  strategy: free
  tasks:
    - include_role: {name: mysql_build, tasks_from: "{{ entry }}"}
    - copy: {content: "{{ mysql_build_installed | to_json }}", dest: "{{ playbook_dir }}/installed.json"}
      changed_when: false
      check_mode: false
"""


@pytest.fixture
def mirror(tmp_path):
    with serving(tmp_path / "mirror") as served:
        yield served


@pytest.fixture
def play(tmp_path, mirror):
    (tmp_path / "root").mkdir()
    (tmp_path / "play.yml").write_text(PLAYBOOK)

    def run(builds, *arguments, entry="main"):
        variables = {
            "mysql_build_builds": builds,
            "lab_host_survey": {"root": str(tmp_path / "root"), "facts": FACTS},
            "benchlab_mirror": mirror.url,
            "entry": entry,
        }
        (tmp_path / "variables.json").write_text(json.dumps(variables))
        given = (tmp_path / "play.yml", f"--extra-vars=@{tmp_path}/variables.json", *arguments)
        return run_playbook(*given, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})

    return run


def test_check_mode_inspect_install_and_nothing_to_do(tmp_path, mirror, play):
    mirror.percona("8.4.2-2", stand_in_server(tmp_path / "server", "8.4.2-2"))
    percona = {"flavor": "percona", "version": "8.4.2-2"}
    builds = {"{{ 6 * 7 }}": percona, "../twin": percona}

    def installed():
        return json.loads((tmp_path / "installed.json").read_text())

    checked = play(builds, "--check")
    assert (checked.returncode, "changed=1" in checked.stdout, installed()) == (0, True, {}), checked.stdout
    assert "not installed on this host: build {{ 6 * 7 }}" in play(builds, entry="inspect").stdout
    assert (list((tmp_path / "root").iterdir()), mirror.requests) == ([], [])

    first = play(builds)
    assert first.returncode == 0, first.stdout
    assert {name: build["version"] for name, build in installed().items()} == dict.fromkeys(builds, "8.4.2-2")
    assert len(list((tmp_path / "root/builds").iterdir())) == 1

    mirror.requests.clear()
    again = play(builds, "-vvv")
    assert (again.returncode, "changed=0" in again.stdout, mirror.requests) == (0, True, [])
    assert again.stdout.count("modules/software_info.py") == 1


@pytest.mark.slow
def test_a_download_that_the_host_refuses_is_fetched_afresh(tmp_path, mirror, play):
    archive = pack(mirror.folder / "nightly.tar.gz", stand_in_server(tmp_path / "server", "11.8.9-MariaDB"))
    builds = {"nightly": {"flavor": "mysql", "source": "url", "url": mirror.address(archive)}}
    failed = play(builds)
    assert failed.returncode != 0
    assert "build nightly: its entry says `flavor: mysql`" in failed.stdout
    assert list((tmp_path / "root").glob("*/*")) == []

    pack(archive, stand_in_server(tmp_path / "server", "9.1.0"))
    assert play(builds).returncode == 0


@pytest.mark.slow
def test_boost_reaches_the_build_that_asks_for_it_and_no_other(tmp_path, mirror, play):
    sums = {"benchlab_boost_sums": {"1.77.0": sha256(mirror.boost("1.77.0"))}}
    builds = {}
    for name, files in (("lacks", {}), ("holds", {"boost/boost_1_77_0/boost/version.hpp": "own"})):
        commit(tmp_path / name, source_that_needs_boost() | files)
        builds[name] = {"flavor": "mysql", "source": "git", "repo": str(tmp_path / name), "ref": "main"}
    done = play(builds, "-e", json.dumps(sums))
    assert done.returncode == 0, done.stdout
    installed = json.loads((tmp_path / "installed.json").read_text())
    assert [installed[name]["version"] for name in builds] == ["8.0.32-mirrored", "8.0.32-own"]
