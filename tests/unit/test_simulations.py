"""The promises of docs/method.md, on seeded made-up studies. `pytest -s` prints the rates."""

import math
import random
from dataclasses import replace

import pytest

from benchlab.plan.variants import Plan
from benchlab.stats.adaptive import looks, variants_to_measure
from benchlab.stats.cells import gather
from benchlab.stats.gate import Gate, rule
from benchlab.stats.pairing import pairs_within
from benchlab.stats.verdicts import LATENCY, QPS, cell_table, variant_table
from tests.support.studies import make_matrix, measure, simulate

BASELINE = {"build": "old"}
EIGHT_CELLS = {"workload": ["read-only", "read-write"], "threads": [1, 2, 4, 8]}


def table(matrix, measurements, metric=QPS):
    return cell_table(pairs_within(gather(measurements), BASELINE), metric, 0.03, looks(matrix))


def alarm(rows):
    return any(row.verdict in ("faster", "slower") for row in rows)


def rate(name, outcomes):
    share = sum(outcomes) / len(outcomes)
    print(f"\n{name}: {share:.1%} of {len(outcomes)}")
    return share


def within_chance(limit, trials):
    """For a true rate at the limit: what a simulation of this size stays under 99 times in 100."""
    return limit + 2.33 * math.sqrt(limit * (1 - limit) / trials)


def first_cell(factor):
    return lambda c: factor if (c["build"], c["workload"], c["threads"]) == ("new", "read-only", "1") else 1


@pytest.mark.parametrize(("rounds", "noise"), [(3, 0.02), (6, 0.1)])
def test_identical_variants_seldom_raise_an_alarm(rounds, noise):
    matrix = make_matrix(("old", "a", "b"), axes={"threads": [1, 2, 4, 8]}, rounds=rounds)
    tables = [
        table(matrix, simulate(matrix, noise=noise, seed=s, drift=0.1).measurements) for s in range(1000)
    ]
    headlines = [variant_table(rows, BASELINE, 0.03, 1) for rows in tables]
    # At high noise the threshold hides no alarm, so the true rate is just under 5%.
    limit = 0.05 if noise < 0.03 else within_chance(0.05, 1000)
    assert rate(f"alarms in cells, {rounds} rounds at {noise:.0%}", list(map(alarm, tables))) <= limit
    assert rate("alarms in headlines", list(map(alarm, headlines))) <= limit


def test_adaptive_rounds_keep_the_promise():
    matrix = make_matrix(("old", "a", "b"), rounds={"min": 2, "max": 10, "precision": "20%"})
    cells, alarms, lengths = Plan(matrix).cells, [], set()
    for seed in range(1000):
        chance, measurements = random.Random(seed), []
        for number in range(1, 11):
            needs = variants_to_measure(matrix, BASELINE, measurements, number)
            measurements += [measure(c, number, math.exp(chance.gauss(0, 0.08))) for c in cells if needs(c)]
        alarms.append(alarm(table(matrix, measurements)))
        lengths.add(measurements[-1].round)
    assert len(lengths) > 4
    assert rate("alarms with adaptive rounds", alarms) <= 0.05


def test_latency_buckets_that_agree_by_chance_raise_no_alarm():
    matrix = make_matrix(axes=EIGHT_CELLS, rounds=2)

    def bucketed(m):
        value = math.exp(round(math.log(m.metrics["qps"]) / LATENCY.step) * LATENCY.step)
        return replace(m, metrics={LATENCY.name: value})

    studies = [simulate(matrix, noise=0.025, seed=seed) for seed in range(500)]
    alarms = [alarm(table(matrix, list(map(bucketed, study.measurements)), LATENCY)) for study in studies]
    assert rate("alarms in p95 latency", alarms) <= 0.05


def test_a_loss_of_a_tenth_in_one_cell_of_eight_is_found():
    matrix = make_matrix(axes=EIGHT_CELLS, rounds=6)
    tables = [
        table(matrix, simulate(matrix, first_cell(0.9), 0.02, seed).measurements) for seed in range(300)
    ]
    assert rate("a 10% loss found", [rows[0].verdict == "slower" for rows in tables]) >= 0.9


def passes(matrix, effect, seed):
    rows = table(matrix, simulate(matrix, effect, 0.02, seed).measurements)
    return rule(rows, variant_table(rows, BASELINE, 0.03, 1), False, False).gate is Gate.PASSED


def test_identical_builds_mostly_pass_the_gate():
    matrix = make_matrix(axes=EIGHT_CELLS, rounds=12)
    assert rate("identical builds pass", [passes(matrix, first_cell(1), s) for s in range(1000)]) >= 0.7


def test_a_loss_of_the_threshold_seldom_passes_the_gate():
    matrix = make_matrix(axes=EIGHT_CELLS, rounds=12)
    assert rate("a 3% loss passes", [passes(matrix, first_cell(0.97), s) for s in range(1000)]) <= 0.05


@pytest.mark.parametrize("factor", [0.1, 1, 10])
def test_one_round_never_gives_a_verdict(factor):
    matrix = make_matrix(axes=EIGHT_CELLS, rounds=1)
    rows = table(matrix, simulate(matrix, lambda c: factor if c["build"] == "new" else 1).measurements)
    rows += variant_table(rows, BASELINE, 0.03, 1)
    assert {(row.verdict, row.bounds, row.loss_ruled_out) for row in rows} == {("inconclusive", None, False)}
