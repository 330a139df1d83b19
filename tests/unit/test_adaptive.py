import time
from dataclasses import replace

import pytest

from benchlab.host.locking.lock import HostLock
from benchlab.plan.variants import Plan
from benchlab.results.folder import ResultsFolder
from benchlab.stats.compare import compare_within
from benchlab.stats.schedule.adaptive import variants_to_measure
from benchlab.stats.verdicts import QPS
from benchlab.study.actions import rounds as loop
from benchlab.study.actions.opening import OpenStudy
from benchlab.study.actions.rounds import round_starts
from tests.support.studies import changed, ended, make_matrix, simulate

ROUNDS = {"min": 3, "max": 12, "precision": "2%"}


def follow(study):
    """The rounds in which each build is measured, given what every round would yield."""
    plan, taken = Plan(study.matrix), []
    for number in range(1, study.matrix.rounds.max + 2):
        needs = variants_to_measure(study.matrix, plan.baseline, taken, number)
        taken += [m for m in study.measurements if m.round == number and needs(m.cell)]
    return {b: sorted({m.round for m in taken if m.cell["build"] == b}) for b in study.matrix.builds}, taken


def with_a_noisy_build(builds):
    matrix = make_matrix(builds, rounds=ROUNDS)
    quiet, loud = simulate(matrix, noise=0.0003), iter(simulate(matrix, noise=0.2).measurements)
    return changed(quiet, lambda m: True, lambda m: [m, next(loud)][m.cell["build"] == "noisy"])


def test_a_precise_variant_stops_and_the_baseline_runs_on_for_a_noisy_one():
    rounds, _ = follow(with_a_noisy_build(["old", "quiet", "noisy"]))
    assert rounds == {"old": list(range(1, 13)), "quiet": [1, 2, 3], "noisy": list(range(1, 13))}


def test_a_resumed_study_decides_as_it_did_the_first_time():
    study = with_a_noisy_build(["old", "quiet", "noisy"])
    rounds, taken = follow(study)
    for number in range(1, 14):
        needs = variants_to_measure(study.matrix, {"build": "old"}, taken, number)
        assert {m.cell["build"] for m in taken if needs(m.cell)} == {b for b in rounds if number in rounds[b]}


def test_it_stops_on_width_and_the_reported_intervals_are_that_narrow():
    matrix = make_matrix(axes={"threads": [1, 8]}, rounds=ROUNDS)
    same, halved = (simulate(matrix, lambda c, f=f: f if c["build"] == "new" else 1, 0.006) for f in (1, 0.5))
    rounds, taken = follow(halved)
    assert rounds == follow(same)[0]
    assert 3 < len(rounds["new"]) < 12
    for row in compare_within(changed(halved, lambda m: m not in taken, lambda m: None)).by_cell[QPS]:
        assert row.bounds[1] / row.ratio <= 1.02


def test_what_can_never_get_an_interval_stops_at_the_minimum():
    study = with_a_noisy_build(["old", "noisy"])
    for build in ("old", "noisy"):
        dead = changed(study, lambda m, build=build: m.cell["build"] == build, ended("crashed", "signal 11"))
        assert follow(dead)[0] == {"old": [1, 2, 3], "noisy": [1, 2, 3]}


def test_a_variant_with_one_good_round_goes_on_until_it_has_an_interval():
    study = with_a_noisy_build(["old", "quiet"])
    flaky = changed(study, lambda m: m.cell["build"] == "quiet" and m.round in (1, 2), ended("oom", "killed"))
    assert follow(flaky)[0]["quiet"] == [1, 2, 3, 4, 5]


def test_with_nothing_to_compare_its_own_throughput_must_be_precise():
    assert follow(with_a_noisy_build(["quiet"]))[0] == {"quiet": [1, 2, 3]}
    assert len(follow(with_a_noisy_build(["noisy"]))[0]["noisy"]) == 12


@pytest.mark.parametrize(
    ("factor", "noise", "last", "verdict"),
    [(0.8, 0.005, 3, "slower"), (1.2, 0.005, 3, "faster"), (1, 0.001, 3, "same"), (0.97, 0.05, 20, None)],
)
def test_auto_stops_once_the_verdict_is_settled(factor, noise, last, verdict):
    study = simulate(make_matrix(rounds="auto"), lambda cell: factor if cell["build"] == "new" else 1, noise)
    rounds, taken = follow(study)
    assert rounds["new"] == rounds["old"] == list(range(1, last + 1))
    outcome = compare_within(replace(study, measurements=taken))
    assert outcome.left == 0
    assert verdict in (None, outcome.by_cell[QPS][0].verdict)


def test_auto_stops_only_at_the_rounds_that_the_intervals_allow_for():
    matrix = make_matrix(rounds="auto")
    studies = (simulate(matrix, lambda c: 1 + (c["build"] == "new") / 10, n / 500, n) for n in range(1, 41))
    last_rounds = {follow(study)[0]["new"][-1] for study in studies}
    assert last_rounds == {*matrix.rounds.looks} == {3, 4, 6, 9, 13, 20}


def test_auto_reads_back_from_the_stored_matrix():
    matrix = make_matrix(rounds="Auto")
    assert matrix.model_validate_json(matrix.model_dump_json()) == matrix


@pytest.mark.parametrize(("seconds", "starts"), [(10_000, 2), (100, 0)])
def test_no_round_begins_that_would_end_after_the_deadline(tmp_path, seconds, starts):
    plan = Plan(make_matrix(duration=60))
    ResultsFolder(tmp_path).create("study")
    study = OpenStudy.of(plan, tmp_path, HostLock("id", "a test"))
    found = round_starts(study, "db1", ["db1"], 1, deadline=time.time() + seconds)
    assert len(found.returned.starts) == starts


@pytest.mark.parametrize(
    ("keys", "sizes"),
    [
        ({"duration": 1}, [5, 1]),
        ({"duration": 60}, [1] * 6),
        ({"duration": 1, "axes": {"large_pages": True}}, [1, 1]),
    ],
)
def test_only_short_starts_share_a_trip_to_the_host(tmp_path, keys, sizes):
    axes = {"mysqld.wait_timeout": [1, 2, 3], "workload": "point-query", "threads": 1}
    matrix = make_matrix(warmup=0, rounds=2, dataset={"tables": 1, "rows": 100}, **{"axes": axes, **keys})
    ResultsFolder(tmp_path).create("study")
    study = OpenStudy.of(Plan(matrix), tmp_path, HostLock("id", "a test"))
    jobs = round_starts(study, "db1", ["db1"], 1).returned.starts
    assert [len(job.members) for job in jobs] == sizes
    assert [job.progress.starts_left for job in jobs] == [
        2 * sum(sizes) - sum(sizes[:n]) for n in range(len(jobs))
    ]


@pytest.mark.parametrize(
    ("keys", "options", "rounds"),
    [
        ({"rounds": 9}, {}, [2, 2, 3, 3]),
        ({"rounds": {"min": 2, "max": 9, "until": "verdict"}}, {}, [2, 2]),
        ({"rounds": 9}, {"retry_failed": True}, [2, 2]),
        ({"rounds": 9, "duration": 10}, {}, [2, 2]),
        ({"rounds": 9}, {"deadline": 20}, [2, 2]),
    ],
)
def test_short_rounds_share_a_trip_if_they_are_sure_to_run(tmp_path, monkeypatch, keys, options, rounds):
    axes = {"workload": "point-query", "threads": 1}
    matrix = make_matrix(warmup=0, dataset={"tables": 1, "rows": 100}, axes=axes, **{"duration": 1, **keys})
    first = simulate(matrix, noise=0.2)
    first = replace(first, measurements=[m for m in first.measurements if m.round == 1])
    monkeypatch.setattr(loop, "read_study", lambda _: first)
    monkeypatch.setattr(loop.time, "time", lambda: 0)
    study, host = OpenStudy.of(Plan(matrix), tmp_path, HostLock("id", "a test")), first.measurements[0].host
    [job] = round_starts(study, host, [host], 2, **options).returned.starts
    assert [member.round for member in job.members] == rounds
