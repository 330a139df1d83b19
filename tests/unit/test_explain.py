import json

import pytest

from benchlab.core.errors import BadInputError, LabError
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.variants import Plan
from benchlab.report.searches.explanation import findings
from benchlab.results.folder import ResultsFolder
from benchlab.stats.shares import Readings
from benchlab.stats.verdicts import RSS
from benchlab.study.actions.slice_capacity import NO_ROOM
from benchlab.study.ansible.playbook import Ansible
from benchlab.study.search.study_runner import StudyRunner
from tests.support.searches import MadeUpLab, build, costing, explained, named, steps_of, two_configs

UPGRADE = {"builds": {"old": build("8.0.33"), "new": build("8.4.2")}}


def upgrade(old, new, cost, **more):
    return MadeUpLab(cost, defaults={"8.0.33": old, "8.4.2": new}, **more)


@pytest.mark.parametrize("metric", ["qps", "rss_peak_bytes"])
def test_two_causes_get_their_shares_the_largest_first(metric):
    found = explained(two_configs(), MadeUpLab(costing(option_03=0.3, option_17=0.7)), metric)
    data = json.loads(json.dumps(findings(found).data, allow_nan=False))
    assert data["metric"] == metric
    assert data["gap"]["low"] < (0.5 if metric == "qps" else 2) < data["gap"]["high"]
    assert [cause["options"] for cause in data["causes"]] == [
        {name: {"baseline": "a", "other": "b"}} for name in ("option_17", "option_03")
    ]
    assert [cause["share"] for cause in data["causes"]] == pytest.approx([0.7, 0.3], abs=0.01)
    assert data["unexplained"] == pytest.approx(0, abs=0.01)
    assert data["my_cnf"] == ["[mysqld]", "option_17 = a", "option_03 = a"]


def test_with_no_gap_it_says_so_and_stops():
    lab = MadeUpLab(costing())
    data = findings(explained(two_configs(), lab)).data
    assert data["answer"].startswith("There is no gap of over 3%")
    assert (data["causes"], data["unexplained"], len(lab.matrices)) == ([], None, 1)


def test_a_changed_default_is_found_and_the_rest_is_in_the_code():
    lab = upgrade(
        {
            "innodb_log_buffer_size": "16",
            "tmpdir": "/a",
            "server_uuid": "1",
            "have_ssl": "YES",
            "old_only": "1",
        },
        {
            "innodb_log_buffer_size": "64",
            "tmpdir": "/b",
            "server_uuid": "2",
            "have_ssl": "NO",
            "new_only": "1",
        },
        lambda s: 1 + 0.06 * (s["innodb_log_buffer_size"] == "64") + 0.04 * (s["version"] == "8.4.2"),
    )
    data = findings(explained(UPGRADE, lab, "rss_peak_bytes")).data
    assert list(data["differences"]) == ["innodb_log_buffer_size"]
    assert data["unexplained"] == pytest.approx(0.4, abs=0.04)
    assert "is in the code" in data["answer"]


def test_where_the_other_is_better_the_lines_are_for_the_baseline():
    result = findings(explained(two_configs(), MadeUpLab(costing(option_05=-0.2))))
    assert result.data["causes"][0]["options"] == {"option_05": {"baseline": "a", "other": "b"}}
    assert result.data["causes"][0]["share"] == pytest.approx(1, abs=0.03)
    assert result.advice.startswith("On old,")
    assert result.my_cnf == ["[mysqld]", "option_05 = b"]


@pytest.mark.parametrize("needs", [all, any])
@pytest.mark.parametrize("names", [("option_02", "option_19"), ("option_07", "option_08", "option_15")])
def test_options_that_matter_only_together_are_one_cause(needs, names):
    found = explained(two_configs(), MadeUpLab(lambda s: 1 + 0.3 * needs(s[name] == "b" for name in names)))
    assert named(found) == [set(names)]
    assert found.causes[0].share.value == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("why", ["option_04: asked a, got b", "option_16: asked b, got a", "it crashed"])
def test_an_option_that_needs_another_is_moved_with_it(why):
    lab = MadeUpLab(
        costing(option_04=0.3), refusal=lambda s: why * ((s["option_04"], s["option_16"]) == ("a", "b"))
    )
    assert named(explained(two_configs(), lab)) == [{"option_04", "option_16"}]


@pytest.mark.parametrize("why", ["unknown value for --sql-mode", "it crashed"])
def test_a_value_that_the_worse_side_refuses_is_measured_on_the_better_one(why):
    lab = upgrade(
        {"sql_mode": "x", "a": "1", "z": "1"},
        {"sql_mode": "y", "a": "2", "z": "2"},
        lambda s: 1 + 0.1 * (s["sql_mode"] == "y") + 0.2 * (s["z"] == "2"),
        refusal=lambda s: why * ((s["version"], s["sql_mode"]) == ("8.4.2", "x")),
    )
    found = explained(UPGRADE, lab)
    assert named(found) == [{"z"}, {"sql_mode"}]
    assert found.unexplained == pytest.approx(0, abs=0.03)
    assert findings(found).my_cnf == ["[mysqld]", "z = 1"]
    assert any("measured on old" in text for text in findings(found).warnings)


def test_a_value_that_both_sides_refuse_is_named_as_not_tried():
    lab = upgrade(
        {"mode": "8.0.33"},
        {"mode": "8.4.2"},
        lambda s: 1 + 0.2 * (s["version"] == "8.4.2"),
        refusal=lambda s: "bad mode" * (s["mode"] != s["version"]),
    )
    found = explained(UPGRADE, lab)
    assert (found.causes, found.unexplained) == ([], 1)
    assert found.warnings == [
        "Neither side takes the other's value of mode, so that was not tried: invalid: bad mode"
    ]


def test_the_allocator_and_its_environment_are_moved_too():
    matrix = {
        "builds": {"mysql": build("8.4.2")},
        "allocators": {"slow": {"library": "jemalloc", "env": {"MALLOC_CONF": "tcache:false", "IDLE": "1"}}},
        "axes": {"allocator": ["jemalloc", "slow"]},
    }
    result = findings(explained(matrix, MadeUpLab(lambda s: 1 + 0.2 * ("MALLOC_CONF" in s))))
    assert result.data["causes"][0]["options"] == {"malloc_conf": {"baseline": None, "other": "tcache:false"}}
    assert result.my_cnf == ["# Run mysqld without MALLOC_CONF in its environment."]
    matrix["axes"]["allocator"][0] = "glibc"
    assert named(explained(matrix, MadeUpLab(lambda s: 1 + 0.2 * (s["allocator"] == "glibc")))) == [
        {"allocator"}
    ]


def test_a_line_that_trades_away_durability_says_so():
    matrix = {"builds": {"m": build("8.4.2")}, "axes": {"mysqld.innodb_flush_log_at_trx_commit": [2, 1]}}
    result = findings(explained(matrix, MadeUpLab(lambda s: 2 / int(s["innodb_flush_log_at_trx_commit"]))))
    assert result.my_cnf[1:] == [
        "# This trades away durability: a crash can lose the last second of commits.",
        "innodb_flush_log_at_trx_commit = 2",
    ]
    assert "trades away durability" in result.warnings[-1]
    assert "```ini\n[mysqld]\n" in result.markdown()


def test_of_optimizer_switch_only_the_flags_that_both_have_are_moved():
    lab = upgrade(
        {"optimizer_switch": "mrr=on,gone=on,icp=on"},
        {"optimizer_switch": "mrr=off,icp=on,added=on"},
        lambda s: 1 + 0.2 * ("mrr=off" in s["optimizer_switch"]),
    )
    assert findings(explained(UPGRADE, lab)).my_cnf == ["[mysqld]", "optimizer_switch = mrr=on"]


def test_at_the_end_of_the_budget_suspects_are_not_causes():
    data = findings(explained(two_configs(), MadeUpLab(costing(option_03=0.3), steps_in_budget=4))).data
    assert (data["finished"], data["causes"], data["unexplained"]) == (False, [], None)
    assert data["gap"]["high"] < 1
    assert "budget ended" in data["warnings"][0]
    assert "Not confirmed yet" in data["warnings"][-1] and "option_03" in data["warnings"][-1]
    unknown = findings(explained(two_configs(), MadeUpLab(costing(), steps_in_budget=0))).data
    assert (unknown["gap"]["ratio"], unknown["unexplained"]) == (None, None)


def test_a_side_that_fails_is_an_error_and_no_gap():
    lab = MadeUpLab(costing(), refusal=lambda s: "out of memory" * (s["option_00"] == "b"))
    with pytest.raises(LabError, match=r"new has no result.*out of memory"):
        explained(two_configs(), lab)


@pytest.mark.parametrize(
    ("keys", "metric", "in_slices"),
    [
        ({}, None, True),
        ({"interleave": "starts"}, None, False),
        ({"axes": {"workload": "read-write"}}, None, False),
        ({}, "latency_p99_ms", False),
    ],
)
def test_slices_are_used_where_they_are_sound(keys, metric, in_slices):
    assert steps_of(two_configs(**keys), None, metric).in_slices is in_slices


@pytest.mark.parametrize(
    ("axes", "message"),
    [({"allocator": ["glibc", "jemalloc"]}, "this one has 4"), ({"config": "old"}, "this one has 1")],
)
def test_other_than_two_variants_are_refused(axes, message):
    with pytest.raises(BadInputError, match=message):
        explained(two_configs(axes=axes), None)


def test_a_share_has_no_interval_while_the_gap_may_be_none():
    logs = {"a": {1: 0, 2: 0, 3: 0}, "b": {1: 0.1, 2: -0.1, 3: 0.05}}
    assert Readings(RSS, logs, {}).share({"b": 1, "a": -1}, {"b": 1, "a": -1}, 0.05) is None


def test_a_cell_that_the_mean_hides_is_named():
    lab = MadeUpLab(lambda s: {"1": 0.8, "64": 1.25}[s["threads"]] if s["option_00"] == "b" else 1)
    answer = findings(explained(two_configs(axes={"threads": [1, 64]}), lab)).answer[0]
    assert "no gap" not in answer
    assert "averaged over 2 cells, which hides -" in answer and "--set axes.threads=64" in answer


@pytest.mark.parametrize("place", ["matrix", "build"])
def test_an_option_that_only_the_better_build_has_is_taken_away_there(place):
    cache = {"mysqld": {"loose_query_cache_size": "64"}}
    in_build = {"builds": {**UPGRADE["builds"], "old": build("8.0.33") | cache}}
    lab = upgrade({"query_cache_size": "0"}, {}, lambda s: 1 if s.get("query_cache_size") == "64" else 1.2)
    [cause] = findings(explained(UPGRADE | cache if place == "matrix" else in_build, lab)).data["causes"]
    assert cause["options"] == {"query_cache_size": {"baseline": "64", "other": None}}


def test_the_build_that_loads_the_data_gets_no_option_of_the_other():
    new = build("8.4.2") | {"mysqld": {"innodb_redo_log_capacity": "1G"}}
    lab = MadeUpLab(costing())
    explained({"builds": {"old": build("5.7.44"), "new": new}, "dataset": {"loaded_by": "old"}}, lab)
    [matrix] = lab.matrices.values()
    assert [data.options for data in DataSets(Plan(matrix)).all if data.build == "old"] == [{}]


def test_causes_that_cannot_be_moved_at_once_are_still_named():
    def refusal(s):
        return "crash" * (s["option_03"] == s["option_17"] == "a" != s["option_10"] == s["option_04"])

    found = explained(two_configs(), MadeUpLab(costing(option_03=0.3, option_17=0.7), refusal=refusal))
    assert named(found) == [{"option_17"}, {"option_03"}]
    assert found.unexplained == pytest.approx(0, abs=0.03)
    assert "not confirmed together" in findings(found).advice


def test_with_no_room_for_two_servers_it_goes_on_in_whole_starts():
    lab = MadeUpLab(costing(option_03=0.3))

    def small_host(matrix, folder):
        if matrix.is_sliced:
            raise LabError(f"host db1: {NO_ROOM}")
        return lab(matrix, folder)

    assert named(explained(two_configs(), small_host)) == [{"option_03"}]


def test_the_folder_of_another_search_is_refused(tmp_path, monkeypatch):
    lab = MadeUpLab(costing())
    earlier = explained(two_configs(), lab).gap.study
    ResultsFolder(tmp_path).create("study")
    monkeypatch.setattr("benchlab.study.search.study_runner.read_study", lambda _: earlier)
    matrix = earlier.matrix.model_copy(update={"configs": {"old": earlier.matrix.configs["old"]}})
    with pytest.raises(BadInputError, match="holds results of new"):
        StudyRunner(Ansible([], [])).measure(matrix, tmp_path)


@pytest.mark.parametrize(("noise", "rounds"), [(0.001, 1), (0.03, 3)])
def test_single_rounds_steer_only_where_the_gap_is_far_above_the_noise(noise, rounds):
    lab = MadeUpLab(costing(option_07=0.25), noise)
    assert named(explained(two_configs(), lab)) == [{"option_07"}]
    by_purpose = {folder.name.split("-")[0]: matrix.rounds.max for folder, matrix in lab.matrices.items()}
    assert min(by_purpose["halving"], 3) == rounds
    assert ("quartering" in by_purpose) == (rounds == 1)
    assert ("trial" in by_purpose) == (rounds > 1)
    assert by_purpose["confirmation"] >= 3
