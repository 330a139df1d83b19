"""tune in a made-up lab, where the best settings are known."""

import time
from dataclasses import replace

import pytest

from benchlab.core import units
from benchlab.core.errors import BadInputError, LabError
from benchlab.plan import meaning
from benchlab.plan.load import load_plan
from benchlab.report.searches.tuning import findings
from benchlab.results.figures.resources import FULL_POOL, at_full_pool
from benchlab.stats.compare import compare_within
from benchlab.stats.ranking.best import Best, best_variant
from tests.support.searches import MadeUpLab, tuned
from tests.support.studies import make_matrix

M, G = 2**20, 2**30
POOL, REDO = "innodb_buffer_pool_size", "innodb_redo_log_capacity"
SWITCHES = {name: ["OFF", "ON"] for name in ("one", "two", "three", "four", "five")}
DEFAULTS = {
    **dict.fromkeys(SWITCHES, "OFF"),
    **{POOL: str(128 * M), REDO: str(100 * M), "innodb_flush_log_at_trx_commit": "1", "sync_binlog": "1"},
    **{"innodb_adaptive_hash_index": "OFF", "innodb_io_capacity": "200", "innodb_io_capacity_max": "2000"},
    **{"sort_buffer_size": "262144", "innodb_max_dirty_pages_pct": "90.000000", "log_bin": "OFF"},
}


def lab_of(speed, **keys):
    return MadeUpLab(lambda server: 1 / speed(server), defaults={"8.4.2": DEFAULTS}, **keys)


def on(server, *names):
    return all(server[name] == "ON" for name in names)


def pool_of(server):
    return units.size(server[POOL])


def memory(server, misses=0.1, rows_changed=0):
    """The server needs 400M beside its pool, of which it has touched 50M."""
    return {
        **{
            "buffer_pool_bytes": pool_of(server),
            "rss_peak_bytes": 450 * M,
            FULL_POOL: 400 * M + pool_of(server),
        },
        **{"buffer_pool_miss_rate": misses, "rows_changed": rows_changed},
    }


def tried(found):
    return {name: list(scale.values) for name, scale in found.exploration.bench.space.scales.items()}


def test_it_gives_only_the_changes_that_earn_their_place_with_their_shares():
    lab = lab_of(lambda s: 1.3 ** on(s, "one") * 1.1 ** on(s, "two") * 1.01 ** on(s, "three"))
    found = tuned(lab, tune=SWITCHES)
    data = findings(found).data
    assert data["changes"] == {name: {"baseline": "OFF", "tuned": "ON"} for name in ("one", "two")}
    assert data["low"] < 1.43 < data["high"] < 1.44
    assert [(each["settings"], round(each["share"], 1)) for each in data["shares"]] == [
        (["one"], 0.7),
        (["two"], 0.3),
    ]
    assert findings(found).my_cnf == ["[mysqld]", "one = ON", "two = ON"]


def test_its_figure_is_that_of_a_fresh_study_of_two_variants():
    found = tuned(lab_of(lambda s: 1.3 ** on(s, "one")), tune=SWITCHES)
    assert list(found.study.matrix.configs) == ["untuned", "tuned"]
    assert found.study.folder == list(found.steps.taken)[-1]
    [row] = compare_within(found.study).judged_variants
    assert (row.ratio, *row.bounds) == tuple(findings(found).data[key] for key in ("ratio", "low", "high"))


def test_no_change_is_an_answer():
    data = findings(tuned(lab_of(lambda s: 0.8 ** on(s, "one")), tune=SWITCHES)).data
    assert (data["changes"], data["ratio"], data["finished"]) == ({}, None, True)
    assert data["answer"].startswith("No change is better")


def test_a_gain_that_fresh_rounds_do_not_repeat_is_not_recommended():
    lab = lab_of(lambda s: 1.3 ** (on(s, "one") and not any("confirm" in str(f) for f in lab.matrices)))
    found = tuned(lab, tune=SWITCHES)
    assert (found.candidate, findings(found).data["changes"], findings(found).my_cnf) == (
        {"one": "ON"},
        {},
        [],
    )


def test_changes_that_need_each_other_are_both_kept():
    assert tuned(lab_of(lambda s: 1.3 ** on(s, "one", "two")), tune=SWITCHES).changes.keys() == {"one", "two"}


def test_of_two_changes_that_do_the_same_one_is_kept():
    found = tuned(lab_of(lambda s: 1.3 ** (on(s, "one") or on(s, "two"))), tune=SWITCHES)
    assert list(found.changes) in (["one"], ["two"])


def test_less_is_better_for_memory():
    found = tuned(
        lab_of(lambda s: 1.25 ** on(s, "one") * 0.8 ** on(s, "two")), "rss_peak_bytes", tune=SWITCHES
    )
    data = findings(found).data
    assert list(data["changes"]) == ["one"]
    assert data["ratio"] == pytest.approx(0.8, abs=0.01) == data["shares"][0]["ratio"]


def test_the_answer_says_what_a_gain_costs():
    lab = lab_of(lambda s: 1.5 ** on(s, "one"), more_metrics=lambda s: {"qps": 400 if on(s, "one") else 1000})
    assert "-60.0%" in findings(tuned(lab, "rss_peak_bytes", tune=SWITCHES)).data["answer"]


def test_a_pool_grows_only_while_that_pays():
    lab = lab_of(lambda s: min(pool_of(s), 2 * G) ** 0.2, more_metrics=memory)
    assert tuned(lab, tune={POOL: ["512M", "1G", "2G", "4G", "8G"]}).changes == {POOL: "2G"}


@pytest.mark.parametrize("values", [["256M", "512M", "640M", "768M", "2G"], {"range": ["128M", "48G"]}])
def test_a_pool_must_keep_within_the_limit_once_it_has_filled(values):
    lab = lab_of(lambda s: pool_of(s) ** 0.5, more_metrics=memory)
    found = tuned(lab, tune={POOL: values}, objective={"limits": {"rss_peak_bytes": "1G"}})
    assert found.changes == {POOL: "512M"}
    assert any("G was not tried" in text for text in findings(found).warnings)


def test_a_pool_must_fit_the_host():
    lab = lab_of(lambda s: pool_of(s) ** 0.5, more_metrics=memory, facts={"memory_bytes": 16 * G})
    assert tuned(lab, tune={POOL: {"range": ["1G", "48G"]}}).changes == {POOL: "11G"}


def test_a_server_over_its_limit_is_brought_within_it_though_that_is_slower():
    lab = lab_of(lambda s: pool_of(s) ** 0.2, more_metrics=memory)
    found = tuned(
        lab, mysqld={POOL: "4G"}, objective={"limits": {"rss_peak_bytes": "3G"}}, dataset={"rows": "50M"}
    )
    data = findings(found).data
    assert data["changes"] == {POOL: {"baseline": "4G", "tuned": "2G"}}
    assert data["high"] < 1
    assert data["shares"][0]["needed"]
    assert isinstance(best_variant(found.study), Best)


def test_it_says_when_nothing_keeps_within_the_limits():
    found = tuned(lab_of(lambda s: 1.3 ** on(s, "one")), tune=SWITCHES, objective={"limits": {"qps": "1M"}})
    assert not found.changes
    assert "keeps within the limits" in findings(found).data["answer"]


def test_a_fast_server_that_breaks_a_limit_is_not_chosen():
    lab = lab_of(
        lambda s: 1.5 ** on(s, "one") * 1.1 ** on(s, "two"),
        more_metrics=lambda s: {"latency_p99_ms": 50 if on(s, "one") else 5},
    )
    found = tuned(lab, tune=SWITCHES, objective={"limits": {"latency_p99_ms": 20}})
    assert found.changes == {"two": "ON"}
    assert any("p99" in text for text in findings(found).warnings)


def test_a_value_that_the_server_refuses_is_named_and_tried_no_more():
    lab = lab_of(lambda s: 1.2 ** on(s, "two"), refusal=lambda s: on(s, "one") and "bad value for 'one'")
    found = tuned(lab, tune=SWITCHES)
    assert found.changes == {"two": "ON"}
    assert any(text.startswith("one = ON") for text in findings(found).warnings)
    assert sum(any("one" in c.mysqld for c in each.configs.values()) for each in lab.matrices.values()) == 1


def test_trials_that_all_fail_do_not_pass_for_no_change():
    with pytest.raises(LabError, match="out of luck"):
        tuned(lab_of(lambda s: 1, refusal=lambda s: on(s, "one") and "out of luck"), tune={"one": ["ON"]})


def test_its_own_list_suits_the_workload_and_never_risks_committed_data():
    def found(counters, **figures):
        lab = lab_of(lambda s: 1, more_metrics=lambda s: memory(s, **figures), counters=counters)
        return tried(tuned(lab, dataset={"rows": "1M"}))

    assert found({}, misses=0).keys() == {"allocator", "innodb_adaptive_hash_index"}
    busy = found({"Sort_merge_passes": 9}, rows_changed=500)
    assert busy.keys() == {
        *("allocator", "innodb_adaptive_hash_index", POOL, REDO, "sort_buffer_size"),
        *("innodb_io_capacity", "innodb_max_dirty_pages_pct"),
    }
    assert busy["sort_buffer_size"] == ["256K", "1M", "4M"]
    assert busy["innodb_max_dirty_pages_pct"] == ["50", "75", "90"]
    assert G <= units.size(busy[POOL][-1]) <= 3 * G  # for 1G of data


@pytest.mark.parametrize(("workload", "writes"), [("point-query", False), ("update-index", True)])
def test_the_workload_tells_of_writes_that_other_clients_hid(workload, writes):
    def hidden(server):
        return {name: value for name, value in memory(server).items() if name != "rows_changed"}

    found = tuned(lab_of(lambda s: 1, more_metrics=hidden), axes={"workload": workload, "threads": 2})
    assert ("innodb_io_capacity" in tried(found)) == writes


def test_an_option_takes_along_the_one_that_would_cap_it():
    def speed(server):
        return min(int(server["innodb_io_capacity"]), int(server["innodb_io_capacity_max"]), 4000) ** 0.1

    data = findings(tuned(lab_of(speed, more_metrics=lambda s: memory(s, 0, 500)))).data
    assert {name: each["tuned"] for name, each in data["changes"].items()} == {
        "innodb_io_capacity": "4000",
        "innodb_io_capacity_max": "8000",
    }


def test_durability_is_traded_when_listed_and_that_is_said_first():
    name = "innodb_flush_log_at_trx_commit"
    found = findings(tuned(lab_of(lambda s: 2 if s[name] == "2" else 1), tune={name: [1, 2]}))
    assert found.data["changes"] == {name: {"baseline": "1", "tuned": "2"}}
    assert "durability" in found.warnings[0]


def test_an_allocator_is_a_change():
    lab = lab_of(lambda s: 1.2 if s["allocator"] == "tcmalloc" else 1)
    assert tuned(lab, tune={"allocator": ["jemalloc", "tcmalloc"]}).changes == {"allocator": "tcmalloc"}


def test_it_takes_the_same_steps_again_and_so_resumes():
    first, second = (lab_of(lambda s: 1.3 ** on(s, "one"), noise=0.05) for _ in range(2))
    assert tuned(first, tune=SWITCHES).changes == tuned(second, tune=SWITCHES).changes
    assert list(first.matrices) == list(second.matrices)


def test_a_budget_that_ends_first_recommends_nothing():
    data = findings(tuned(lab_of(lambda s: 1.3 ** on(s, "one"), steps_in_budget=6), tune=SWITCHES)).data
    assert (data["changes"], data["ratio"], data["finished"]) == ({}, None, False)
    assert "one = ON" in data["answer"]


def test_a_short_budget_cuts_the_trials_and_not_the_confirmation():
    lab = lab_of(lambda s: 1.3 ** on(s, "one"))

    def a_minute_each(matrix, folder):
        study = lab(matrix, folder)
        return replace(
            study, measurements=[replace(m, began=60 * n) for n, m in enumerate(study.measurements, 1)]
        )

    found = tuned(a_minute_each, deadline=time.monotonic() + 3600, tune=SWITCHES)
    assert (len(found.exploration.heats), found.exploration.batches, found.changes) == (1, 3, {"one": "ON"})
    assert any("budget" in text for text in findings(found).warnings)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        (["256K", "4M"], ["256K", "384K", "768K", "1536K", "2M", "4M"]),
        ([200, 20000], ["200", "500", "1300", "3200", "8000", "20000", "256K"]),
        ([0, 50], ["0", "1", "2", "4", "10", "23", "50", "256K"]),
    ],
)
def test_a_range_is_tried_in_round_steps_from_end_to_end(given, values):
    assert tried(tuned(lab_of(lambda s: 1), tune={"sort_buffer_size": {"range": given}})) == {
        "sort_buffer_size": values
    }


@pytest.mark.parametrize(
    ("keys", "metric", "named"),
    [
        ({"axes": {"allocator": ["glibc", "jemalloc"]}}, None, "one variant"),
        ({"tune": {"sort_bufer_size": ["1M"]}}, None, "sort_buffer_size"),
        ({"tune": {"one": ["off"]}}, None, "nothing to try"),
        ({}, "stall_seconds", "limit"),
    ],
)
def test_what_cannot_be_tuned_is_refused(keys, metric, named):
    with pytest.raises(BadInputError, match=named):
        tuned(lab_of(lambda s: 1), metric, **keys)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("sort_buffer_size: 1M", "a list"),
        ("sort_buffer_size: {range: [4M, 1M]}", "below"),
        ("sort_buffer_size: {range: [1, 4M]}", "unit"),
        ("innodb_buffer_pool_size: {range: [1, 48]}", "unit"),
        ("sort_buffer_size: {range: [1M]}", "two ends"),
        ("sort_buffer_size: {min: 1M, max: 4M}", "range"),
        ("allocator: [jemaloc]", "jemalloc"),
        ("skip_name_resolve: [ON]", "name_resolve"),
        ("datadir: [/a, /b]", "cannot be set"),
    ],
)
def test_a_mistake_in_the_key_is_named_with_its_line(tmp_path, line, named):
    file = tmp_path / "m.yml"
    file.write_text(f"builds: {{m: {{flavor: mariadb, source: distro}}}}\ntune:\n  {line}\n")
    with pytest.raises(BadInputError, match=rf"m\.yml:3.*{named}"):
        load_plan(str(file))


@pytest.mark.parametrize(("variables", "expected"), [({}, 1400), ({"locked_in_memory": "ON"}, 900)])
def test_memory_at_a_full_pool_adds_what_was_never_touched(variables, expected):
    result = {"pool_unfilled_bytes": 500, "after": {"variables": variables}}
    assert at_full_pool(900, 600, result) == {FULL_POOL: expected}


def test_the_pool_may_grow_to_the_data_that_was_really_loaded():
    lab = lab_of(lambda s: 1, more_metrics=lambda s: {**memory(s), "data_bytes": 3 * G})
    assert tried(tuned(lab, dataset={"tables": 1, "rows": 10}))[POOL][-1] == "6G"


def test_a_limit_that_some_runs_kept_is_not_said_to_be_out_of_reach():
    found = (
        tuned(
            lab_of(lambda s: 1, noise=0.02, drift=0, seed=seed),
            tune=SWITCHES,
            objective={"limits": {"qps": 9900}},
        )
        for seed in range(6)
    )
    answers = [findings(each).data["answer"] for each in found if each.untuned_fault and not each.changes]
    assert answers and all(
        each.startswith("No change") and "On the untuned server" in each for each in answers
    )


def test_a_step_means_the_same_once_it_is_stored():
    matrix = make_matrix(workloads={"w": {"transactions": [{"sql": "SELECT 1"}]}})
    stored = matrix.model_validate_json(matrix.model_dump_json())
    assert meaning.of_workload(stored, "w") == meaning.of_workload(matrix, "w")
