"""The host_tuning role, through the real ansible-playbook, against a fake /proc and /sys."""

import base64
import json

import pytest

from tests.support.fake_sysfs import CPU, NO_TURBO, NUMA_BALANCING, SWAPPINESS, THP, FakeHost
from tests.support.playbook import run_playbook

GOVERNOR = f"{CPU}/cpu7/cpufreq/scaling_governor"


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path / "system")


@pytest.fixture
def play(host, tmp_path, place):
    """Runs some of the role's entry points. Returns what they registered, and the output."""

    def run(entry_points, *arguments, group="hetzner", **variables):
        variables |= {
            "ansible_connection": "local",
            "ansible_become": False,
            "host_tuning_system_root": str(host.root),
            "benchlab_root": str(place / "lab"),
        }
        tasks = [
            {"import_role": {"name": "benchlab.mysql.host_tuning", "tasks_from": name}}
            for name in entry_points
        ]
        registered = "[host_tuning_result | default(none), host_tuning_quiet | default(none)]"
        tasks.append({"debug": {"msg": "<<{{ " + registered + " | to_json | b64encode }}>>"}})
        playbook, inventory = tmp_path / "play.yml", tmp_path / "inventory.json"
        playbook.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
        inventory.write_text(json.dumps({group: {"hosts": {"box": variables}}}))
        done = run_playbook("-i", inventory, playbook, *arguments)
        assert done.returncode == 0, done.stdout
        assert "DEPRECATION" not in done.stdout
        encoded = done.stdout.partition("<<")[2].partition(">>")[0]
        return *json.loads(base64.b64decode(encoded)), " ".join(done.stdout.split())

    return run


@pytest.mark.slow
def test_a_hetzner_host_is_tuned_and_restored(play, host, place):
    (host.root / NUMA_BALANCING).unlink()
    names = (GOVERNOR, NO_TURBO, THP, SWAPPINESS)

    result, _, output = play(["main"], "--diff", host_tuning_turbo=None)
    assert '- "swappiness": 60' in output
    assert '+ "swappiness": 1' in output
    assert [host.get(name) for name in names] == ["performance", "0", "madvise", "1"]
    assert result["changed"] is True
    assert result["knobs"]["swappiness"] == {"asked": 1, "actual": 1}
    assert result["warnings"] == [
        "This host has no numa_balancing setting, so host_tuning_numa_balancing was not applied."
    ]
    assert "[WARNING]: This host has no numa_balancing" in output

    result, _, output = play(["main"], host_tuning_turbo=None)
    assert "changed=0" in output
    assert len(result["warnings"]) == 1

    play(["main"], host_tuning_enabled=False, host_tuning_state="restored")
    assert [host.get(name) for name in names] == ["powersave", "0", "always", "60"]
    assert list((place / "lab/state").iterdir()) == []


def test_other_hosts_are_not_tuned(play, host):
    found = host.state()
    result, _, _ = play(["main"], group="others")
    assert host.state() == found
    assert result == {"changed": False, "knobs": {}, "warnings": []}


def test_check_mode_changes_nothing_and_does_not_wait(play, host, place):
    host.raid("resync")
    found = host.state()
    result, quiet, _ = play(["main", "quiet"], "--check", group="dell")
    assert result["changed"] is True
    assert "md2 is busy" in quiet["warnings"][0]
    assert (host.state(), list(place.iterdir())) == (found, [])


def test_a_resync_that_outlasts_the_wait_is_a_warning(play, host, place):
    host.raid("resync")
    _, quiet, output = play(["quiet", "restore"], host_tuning_resync_wait=1)
    assert list(place.iterdir()) == []
    assert "Waiting up to 1 s" in output
    assert quiet["warnings"] == [
        "RAID array md2 is busy (resync, 25% done). Results that touch the disk will be low until it ends."
    ]
