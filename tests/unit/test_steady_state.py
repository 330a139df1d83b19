import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

from benchlab.host.runner.warm_up import until_level
from benchlab.matrix.objective import Objective
from benchlab.report.answer.answer import answer
from benchlab.results.figures import steady_state
from benchlab.results.figures.steady_state import GROWING_BACKLOG, RSS_GROWTH
from benchlab.results.model import MeasurementWarning
from benchlab.stats.cells import gather
from benchlab.stats.compare import compare_within
from benchlab.stats.ranking.best import best_variant
from tests.support.studies import MIB, changed, make_matrix, simulate, with_everything


def test_the_warm_up_ends_once_the_climb_has():
    flat = until_level(lambda step: 100, 5, 120)
    assert flat == {"seconds": 30, "is_level": True}
    filling = until_level(lambda step: 100 * (1 - 0.8 * math.exp(-step / 10)), 5, 120)
    assert filling["is_level"] and 0.8 * math.exp(-filling["seconds"] / 50) < 0.02


def test_a_warm_up_that_never_levels_says_so():
    warmed = until_level(lambda step: 100 + 2 * step, 5, 120)
    assert warmed == {"seconds": 600, "is_level": False}
    assert [w.kind for w in steady_state.warnings({}, {"warmed_up": warmed})] == ["never level"]


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([100, 95, 0, 4, 102, 99], {"worst_second_tps": 0, "stall_seconds": 2}),
        ([100, 80], {"worst_second_tps": 80, "stall_seconds": 0}),
        ([1, 0, 2], {"worst_second_tps": 0}),
        ([], {}),
    ],
)
def test_the_worst_second_and_the_stalls(rates, expected):
    run = SimpleNamespace(intervals=[SimpleNamespace(tps=rate) for rate in rates])
    assert steady_state.tail_metrics(run) == expected


def test_rss_growth_is_that_of_the_later_half_and_needs_a_long_run():
    def memory(seconds):
        return [[t, min(t, 10) * 50 * MIB + t * 1000, 0] for t in range(seconds + 1)] + [
            [seconds + 0.1, 0, 0]
        ]

    assert steady_state.rss_growth(memory(60)) == {RSS_GROWTH: pytest.approx(3_600_000)}
    assert steady_state.rss_growth(memory(30)) == {}


@pytest.mark.parametrize(
    ("age", "is_growing"),
    [
        (lambda t: 20 * t, True),
        (lambda t: min(20 * t, 500), False),
        (lambda t: 100 * (t % 10), False),
        (lambda t: t / 2, False),
    ],
    ids=["to the end", "to a level", "sawtooth", "too little to matter"],
)
@pytest.mark.parametrize("every", [1, 7])
def test_a_growing_backlog(age, is_growing, every):
    found = steady_state.warnings({"checkpoint_age_mib": [(t, age(t)) for t in range(0, 60, every)]}, {})
    assert [w.kind for w in found] == [GROWING_BACKLOG] * is_growing


@pytest.mark.parametrize(
    ("factor", "growing", "verdict"),
    [
        (1.2, {"new"}, "void"),
        (0.8, {"old"}, "void"),
        (0.8, {"new"}, "slower"),
        (1.2, {"old"}, "faster"),
        (1.2, {"old", "new"}, "faster"),
    ],
)
def test_a_side_that_leads_by_putting_work_off_is_not_called_faster(factor, growing, verdict):
    study = simulate(make_matrix(), lambda cell: factor if cell["build"] == "new" else 1)
    warned = (MeasurementWarning(GROWING_BACKLOG, "it grew"),)
    study = changed(study, lambda m: m.cell["build"] in growing, lambda m: replace(m, warnings=warned))
    assert compare_within(study).judged_variants[0].verdict == verdict


def with_growth(old, new):
    slopes = {"old": old, "new": new}
    return changed(
        with_everything(simulate(make_matrix())),
        bool,
        lambda m: replace(
            m, metrics={**m.metrics, RSS_GROWTH: slopes[m.cell["build"]] * (1 + m.round / 100)}
        ),
    )


def test_the_answer_says_whose_memory_had_not_levelled_off():
    assert "not levelled off with new." in answer(compare_within(with_growth(MIB, 200 * MIB)))
    assert "levelled" not in answer(compare_within(with_growth(MIB, -MIB)))


def test_memory_that_shrinks_gives_no_ratio():
    study, objective = with_growth(200 * MIB, -MIB), Objective(metric=RSS_GROWTH)
    [row] = compare_within(study, objective=objective).judged_variants
    assert row.ratio is None and "negative" in row.reason
    assert "use a limit" in best_variant(study, objective).reason


def test_a_second_without_any_work_is_never_left_out_of_a_ratio():
    def stalled(m):
        return replace(m, metrics={"worst_second_tps": 0 if m.round == 2 else 100})

    cell, _ = gather(changed(simulate(make_matrix()), bool, stalled).measurements)
    assert cell.samples("worst_second_tps") == {}
