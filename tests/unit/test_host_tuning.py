import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchlab.host.lab import HostError, Lab
from benchlab.host.machine import knobs, quiet, tuning
from tests.support.fake_sysfs import CPU, NO_TURBO, SMT, SWAPPINESS, THP, FakeHost

ALL = {
    "governor": "performance",
    "turbo": False,
    "smt": False,
    "thp": "never",
    "swappiness": 0,
    "numa_balancing": False,
}


def make_host(folder, monkeypatch):
    host = FakeHost(folder / "system")
    host.lab = Lab(str(folder / "lab"))
    host.lab.state.mkdir(parents=True)
    monkeypatch.setattr(knobs, "write", host.write)
    return host


@pytest.fixture
def host(tmp_path, monkeypatch):
    return make_host(tmp_path, monkeypatch)


def apply(host, **asked):
    return tuning.apply(host.lab, asked, str(host.root)).for_ansible(with_diff=True)


def test_every_knob_is_set_once_and_restored_after_a_reboot(host):
    found = host.state()
    result = apply(host, **ALL)
    assert result["knobs"] == {knob: {"asked": value, "actual": value} for knob, value in ALL.items()}
    assert (host.get(NO_TURBO), host.get(THP)) == ("1", "always madvise [never]")
    assert host.get(f"{CPU}/online") == "0-3"
    assert not apply(host, **ALL)["changed"]

    host.boot()
    host.put(SWAPPINESS, 10)
    assert apply(host, **ALL)["changed"]
    assert tuning.restore(host.lab).changed
    assert host.state() == found
    assert not tuning.restore(host.lab).changed


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    smt=st.sampled_from(["on", "off"]),
    runs=st.lists(
        st.fixed_dictionaries(
            {
                "smt": st.sampled_from([None, True, False]),
                "governor": st.sampled_from([None, "performance", "powersave"]),
            }
        ),
        min_size=2,
        max_size=4,
    ),
)
def test_restore_undoes_any_series_of_runs_as_cpus_come_and_go(tmp_path_factory, smt, runs):
    with pytest.MonkeyPatch.context() as monkeypatch:
        host = make_host(tmp_path_factory.mktemp("host"), monkeypatch)
        host.boot(smt)
        found = host.state()
        for asked in runs:
            assert all(knob["actual"] == knob["asked"] for knob in apply(host, **asked)["knobs"].values())
        tuning.restore(host.lab)
        assert host.state() == found


def test_text_from_the_command_line_means_the_same(host):
    result = apply(host, turbo="OFF", swappiness="5", smt="null", governor="")
    assert {knob: each["actual"] for knob, each in result["knobs"].items()} == {
        "turbo": False,
        "swappiness": 5,
    }


@pytest.mark.parametrize(
    ("knob", "value", "advice"),
    [
        ("governor", "ondemand", "performance, powersave"),
        ("thp", False, "always, madvise, never"),
        ("swappiness", 201, "0 to 200"),
        ("numa_balancing", "maybe", "true, false"),
    ],
)
def test_a_bad_value_is_refused_before_anything_changes(host, knob, value, advice):
    found = host.state()
    with pytest.raises(HostError, match=f"host_tuning_{knob} .* use {advice}"):
        apply(host, **{**ALL, knob: value})
    assert host.state() == found


def test_knobs_that_the_host_lacks_are_reported(host):
    host.boot(smt="notsupported")
    (host.root / NO_TURBO).unlink()
    result = apply(host, turbo=False, smt=True, swappiness=1)
    assert [warning.split()[4] for warning in result["warning_messages"]] == ["smt", "turbo"]
    assert result["knobs"]["turbo"] == {"asked": False, "actual": None}
    assert host.get(SWAPPINESS) == "1"


@pytest.mark.parametrize("files", [["cpufreq/boost"], [f"cpufreq/policy{cpu}/boost" for cpu in range(8)]])
def test_amd_boost(host, files):
    (host.root / NO_TURBO).unlink()
    for name in files:
        host.put(f"{CPU}/{name}", 1)
    apply(host, turbo=False)
    assert {host.get(f"{CPU}/{name}") for name in files} == {"0"}


def test_smt_that_is_forced_off_satisfies_off_and_refuses_on(host):
    host.boot(smt="forceoff")
    assert not apply(host, smt=False)["changed"]
    with pytest.raises(HostError, match=r"refused on .* reads forceoff"):
        apply(host, smt=True)
    tuning.restore(host.lab)
    assert host.get(SMT) == "forceoff"


@pytest.mark.parametrize(("fault", "message"), [("refused", "not permitted"), ("ignored", "reads 60 after")])
def test_a_write_that_does_not_take_fails_and_the_half_tuned_host_is_restored(host, fault, message):
    found = host.state()
    getattr(host, fault).add(SWAPPINESS)
    with pytest.raises(HostError, match=message):
        apply(host, **ALL)
    assert host.state() != found
    tuning.restore(host.lab)
    assert host.state() == found


def test_a_failed_restore_does_the_rest_and_can_be_repeated(host):
    found = host.state()
    apply(host, **ALL)
    host.refused.add(NO_TURBO)
    with pytest.raises(HostError, match="original values stay"):
        tuning.restore(host.lab)
    assert host.state() == {**found, NO_TURBO: "1"}
    host.refused.clear()
    tuning.restore(host.lab)
    assert host.state() == found


def test_damaged_saved_settings_are_not_overwritten(host):
    (host.lab.state / "tuning.json").write_text("{")
    with pytest.raises(HostError, match="is damaged"):
        apply(host, **ALL)
    assert host.get(SWAPPINESS) == "60"


def test_a_resync_is_announced_and_waited_for(host, monkeypatch):
    host.raid("resync")
    looked = quiet.announce(host.lab, 600, str(host.root))
    assert looked.returned.must_wait
    assert "md2 is busy (resync, 25% done). Waiting up to 600 s" in looked.warnings[0]
    states = iter(["resync", "resync", "idle", "idle"])
    monkeypatch.setattr(quiet.time, "sleep", lambda _: host.raid(next(states)))
    assert quiet.wait(host.lab, 600, str(host.root)).warnings == []


@pytest.mark.parametrize(("ticks", "busy"), [("110 0 0 490", None), ("150 0 50 400", "2.0")])
def test_other_load_and_a_degraded_array_are_warned_of(host, monkeypatch, ticks, busy):
    host.raid("idle", degraded=1)
    host.put("proc/stat", "cpu  100 0 0 100 0 0 0 0 0 0")
    monkeypatch.setattr(quiet.time, "sleep", lambda _: host.put("proc/stat", f"cpu  {ticks} 0 0 0 0 0 0"))
    degraded, *load = quiet.announce(host.lab, 600, str(host.root)).warnings
    assert "md2 is degraded" in degraded
    assert [warning.split()[3] for warning in load] == ([busy] if busy else [])
