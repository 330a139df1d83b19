"""`rate: auto`, against a queue whose capacity is known. tests/servers/test_capacity.py has real servers."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from benchlab.core.errors import BadInputError
from benchlab.host.runner.capacity.bracket import rates_to_confirm
from benchlab.matrix.objective import Objective
from benchlab.plan import meaning
from benchlab.plan.load import load_plan
from benchlab.plan.variants import Plan
from benchlab.report.answer.answer import answer
from benchlab.results.figures.capacity import GENERATOR_LIMIT
from benchlab.results.model import MeasurementWarning
from benchlab.stats.compare import compare_studies, compare_within
from benchlab.stats.gate import Gate
from tests.support.lab import MYSQL, write_matrix
from tests.support.studies import changed, make_matrix, simulate

AUTO = {"axes": {"rate": "auto"}, "objective": {"limits": {"latency_p99_ms": 20}}}


def searched(full_speed, holds):
    tried = []
    return rates_to_confirm(full_speed, lambda rate: tried.append(rate) or holds(rate)), tried


@pytest.mark.parametrize("share", [0.07, 0.2, 0.26, 0.5, 0.8, 0.99, 1.04, 1.5, 3])
def test_a_sharp_limit_is_found_within_5_percent(share):
    (found, *lower), tried = searched(10_000, lambda rate: rate <= 10_000 * share)
    assert 10_000 * share / 1.05 <= found <= 10_000 * share
    assert lower == sorted(lower, reverse=True) and lower[0] < found
    assert len(tried) == 5 or not 0.27 < share < 1


def test_a_server_that_holds_nothing_is_measured_at_the_lowest_rate_tried():
    rates, tried = searched(10_000, lambda rate: False)
    assert rates == [min(tried)] and min(tried) < 700


@pytest.mark.parametrize("full_speed", [0.3, 1, 2, 7])
def test_the_search_ends_at_a_few_events_a_second(full_speed):
    rates, tried = searched(full_speed, lambda rate: rate <= full_speed)
    assert min(rates) >= 1 and len(tried) == len(set(tried))


def test_a_queue_with_one_server_holds_what_theory_says():
    """In an M/M/1 queue the wait is exponential, so a p99 of T allows a rate of mu - ln(100) / T."""
    chance, mu, limit = np.random.default_rng(0), 1000, 0.02

    def holds(rate):
        count = 60 * rate
        service = chance.exponential(1 / mu, count)
        drift = np.cumsum(np.concatenate([[0], service[:-1] - chance.exponential(1 / rate, count - 1)]))
        return np.quantile(drift - np.minimum.accumulate(drift) + service, 0.99) <= limit

    found = [next(filter(holds, searched(mu, holds)[0])) for _ in range(40)]
    assert np.median(found) == pytest.approx(mu - math.log(100) / limit, rel=0.05)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"axes": {"rate": ["auto", 100]}}, "list no other"),
        ({"axes": {}, "client": {"rate": "auto"}}, "under `axes`"),
        ({"duration": None, "events": 100}, "needs a `duration`"),
        ({"objective": {"metric": "latency_p99_ms"}}, "only capacity_tps"),
        ({"interleave": "slices"}, "interleave: starts"),
    ],
)
def test_what_it_cannot_measure_is_refused(tmp_path, keys, words):
    with pytest.raises(BadInputError, match=words):
        load_plan(str(write_matrix(tmp_path, {"builds": {"m": MYSQL}, **AUTO, **keys})))


def test_a_capacity_under_other_limits_is_another_measurement():
    def meaning_with(limits, **keys):
        matrix = make_matrix(objective={"limits": limits}, **keys)
        return meaning.of_variant(matrix, Plan(matrix).variants[0])

    tight, loose = {"latency_p99_ms": 5}, {"latency_p99_ms": 50}
    assert meaning_with(tight, axes=AUTO["axes"]) != meaning_with(loose, axes=AUTO["axes"])
    assert meaning_with(tight) == meaning_with(loose)


def study_of(new_capacity):
    chance = random.Random(1)

    def fill(m):
        rate = (new_capacity if m.cell["build"] == "new" else 1000) * chance.uniform(0.99, 1.01)
        return replace(m, metrics={**m.metrics, "capacity_tps": rate, "latency_p99_ms": 19})

    return changed(simulate(make_matrix(rounds=5, **AUTO)), bool, fill)


def test_variants_are_judged_on_their_capacity():
    outcome = compare_within(study_of(880))
    [row] = outcome.judged_variants
    assert (row.metric.name, row.verdict, outcome.ruling().gate) == ("capacity_tps", "slower", Gate.FAILED)
    assert row.bounds[0] < 0.88 < row.bounds[1]
    assert "p99 latency at most 20 ms" in answer(outcome)


def test_a_saturated_generator_is_not_blamed_on_the_server():
    limited = (MeasurementWarning(GENERATOR_LIMIT, "sysbench used all its CPUs"),)
    study = changed(study_of(880), lambda m: m.cell["build"] == "new", lambda m: replace(m, warnings=limited))
    outcome = compare_within(study)
    assert (outcome.judged_variants[0].verdict, outcome.ruling().gate) == ("void", Gate.UNSURE)
    assert "events/s for new" not in answer(outcome)


def test_a_round_that_held_no_rate_rules_the_variant_out():
    none = {"qps": 100, "tps": 10, "latency_p99_ms": 90}
    study = changed(
        study_of(1200), lambda m: (m.cell["build"], m.round) == ("new", 2), lambda m: replace(m, metrics=none)
    )
    outcome = compare_within(study)
    assert outcome.ruling().gate is Gate.FAILED
    assert "new is ruled out" in answer(outcome) and "higher" not in answer(outcome)


def test_a_rate_that_long_runs_do_not_hold_is_lowered_to_a_sixteenth_of_full_speed():
    rates = rates_to_confirm(3200, lambda rate: rate <= 1600)
    assert rates == sorted(rates, reverse=True)
    assert rates[-1] == 200


@pytest.mark.parametrize(
    "asked",
    [{"metric": "cpu_us_per_query"}, {"metric": "latency_p99_ms"}, {"limits": {"latency_p99_ms": 15}}],
)
def test_a_capacity_answers_no_question_that_needs_another_rate(asked):
    with pytest.raises(BadInputError, match=r"fixed rate|another --out"):
        compare_within(study_of(880), objective=Objective.model_validate(asked))


def test_latencies_at_different_rates_get_no_ratio():
    compared = {metric.name for metric, rows in compare_within(study_of(880)).by_variant.items() if rows}
    assert compared == {"capacity_tps", "qps", "rss_peak_bytes"}


def test_capacities_for_different_limits_are_not_compared():
    def for_limit(limit):
        return changed(
            study_of(1000), bool, lambda m: replace(m, meaning={"objective.limits.latency_p99_ms": limit})
        )

    assert {row.verdict for row in compare_studies(for_limit("20"), for_limit("50")).judged_variants} == {
        "void"
    }


@pytest.mark.parametrize(
    "objective", [{"metric": "capacity_tps"}, {"limits": {"rss_growth_bytes_per_hour": "1M"}}]
)
def test_an_objective_that_could_have_no_value_is_refused(tmp_path, objective):
    with pytest.raises(BadInputError, match=r"rate: auto|55s or more"):
        load_plan(str(write_matrix(tmp_path, {"builds": {"m": MYSQL}, "objective": objective})))
