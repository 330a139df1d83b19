"""The error rates in docs/method.md for explain, bisect, tune and trend. `pytest -s -m slow` prints them."""

import math
import random
from collections import Counter

import pytest

from benchlab.report.searches.tuning import findings
from benchlab.stats.trend.change_points import change_points
from benchlab.study.search.bisect import Finding
from tests.support.searches import (
    OPTIONS,
    MadeUpLab,
    bisected,
    costing,
    explained,
    named,
    patch,
    tuned,
    two_configs,
)

SEARCHES = pytest.mark.parametrize("searches", [5, pytest.param(200, marks=pytest.mark.slow)])


def most(searches, rate):
    """What chance allows: a count that a true rate passes about once in a hundred times."""
    return searches * rate + 2.33 * math.sqrt(searches * rate * (1 - rate))


@SEARCHES
@pytest.mark.parametrize("noise", [0.01, 0.05])
@pytest.mark.parametrize("shares", [(), (1,), (0.6, 0.4)], ids=["none", "one", "two"])
def test_explain_names_the_planted_causes_and_no_others(searches, noise, shares):
    """A gap of 20%. With no cause among the options, it is in the code."""
    seen = Counter()
    for seed in range(searches):
        true = dict(zip(random.Random(seed).sample(OPTIONS, len(shares)), shares, strict=True))
        of_options = costing(**{name: share / 4 for name, share in true.items()})
        matrix = two_configs(builds={"mysql": {"flavor": "mysql", "version": "8.4.2"}})
        if not shares:
            matrix["builds"]["later"] = {"flavor": "mysql", "version": "8.4.3"}
            matrix["configs"]["old"]["build"], matrix["configs"]["new"]["build"] = "mysql", "later"
        lab = MadeUpLab(lambda s, cost=of_options: cost(s) + (patch(s) - 2) / 4, noise, seed=seed)
        found = explained(matrix, lab)
        names = set().union(*named(found))
        seen["innocent"] += bool(names - true.keys())
        seen["all found"] += names >= true.keys()
        seen["interval misses"] += any(
            not c.share.low <= sum(true.get(s.name, 0) for s in c.settings) <= c.share.high
            for c in found.causes
        )
        seen["variants"] += len({name for each in lab.matrices.values() for name in each.configs})
        seen["starts"] += found.steps.starts
    print(shares, noise, {name: count / searches for name, count in seen.items()})
    assert seen["innocent"] <= most(searches, 0.05)
    assert seen["interval misses"] <= most(searches, 0.05)
    if noise == 0.01:
        assert searches - seen["all found"] <= most(searches, 0.05)
        assert seen["variants"] / searches <= 4 + max(len(shares), 1) * (math.log2(len(OPTIONS)) + 2)


@SEARCHES
@pytest.mark.parametrize("noise", [0.01, 0.05])
@pytest.mark.parametrize("is_gradual", [False, True], ids=["step", "gradual"])
def test_bisect_pins_a_step_and_no_slide(searches, noise, is_gradual):
    """A loss of 20% over 32 releases."""
    seen = Counter()
    for seed in range(searches):
        first_bad = random.Random(seed).randint(12, 42)

        def cost(server, first_bad=first_bad):
            return 1 + ((patch(server) - 11) / 31 if is_gradual else patch(server) >= first_bad) / 4

        found = bisected(MadeUpLab(cost, noise, seed=seed))
        is_right = not is_gradual and found.neighbours[1] == first_bad - 11
        seen["wrong"] += (found.finding is Finding.STEP and not is_right) or (
            found.finding is Finding.GRADUAL and not is_gradual
        )
        seen[found.finding.value] += 1
        seen["starts"] += found.steps.starts
    print(is_gradual, noise, {name: count / searches for name, count in seen.items()})
    assert seen["wrong"] <= most(searches, 0.05)
    if noise == 0.01:
        assert searches - seen["gradual" if is_gradual else "step"] <= most(searches, 0.05)


# Five each of switches, words and numbers. The server has the first value of each.
TUNABLE = dict(zip(OPTIONS, [["OFF", "ON"], ["a", "b", "c"], ["1", "2", "4", "8", "16"]] * 5, strict=False))
TUNINGS = pytest.mark.parametrize("searches", [3, pytest.param(100, marks=pytest.mark.slow)])


def noisy_tuning(speed, seed):
    defaults = {"8.4.2": {name: values[0] for name, values in TUNABLE.items()}}
    lab = MadeUpLab(lambda server: 1 / speed(server), 0.05, seed=seed, defaults=defaults)
    return findings(tuned(lab, tune=TUNABLE, seed=seed)).data


@TUNINGS
def test_tune_seldom_recommends_a_change_where_nothing_matters(searches):
    found = [noisy_tuning(lambda server: 1, seed) for seed in range(searches)]
    alarms = sum(bool(each["changes"]) for each in found)
    print(f"recommended {alarms} of {searches}, in {max(each['starts'] for each in found)} starts at most")
    assert alarms <= 0.05 * searches


@TUNINGS
def test_tune_finds_most_of_the_gain_where_3_of_15_options_matter(searches):
    """They are worth 25%, 15% and 10%. A number gains by steps up to 8, and the wrong word loses as much."""
    worth = {"ON": 1, "b": -1, "c": 1, "2": 1 / 3, "4": 2 / 3, "8": 1, "16": 1}
    seen, best = Counter(), 1.25 * 1.15 * 1.1
    for seed in range(searches):
        true = dict(zip(random.Random(seed).sample(list(TUNABLE), 3), (1.25, 1.15, 1.1), strict=True))

        def speed(server, true=true):
            return math.prod(gain ** worth.get(server.get(name), 0) for name, gain in true.items())

        found = noisy_tuning(speed, seed)
        ratio = speed({name: each["tuned"] for name, each in found["changes"].items()})
        seen["reached"] += ratio - 1 >= 0.9 * (best - 1) and found["starts"] <= 150
        seen["over 150 starts"] += found["starts"] > 150
        seen["interval misses"] += bool(found["changes"]) and not found["low"] <= ratio <= found["high"]
        seen["an idle change"] += bool(found["changes"].keys() - true.keys())
        seen["starts"] += found["starts"]
    print({name: count / searches for name, count in seen.items()})
    assert searches - seen["reached"] <= math.ceil(0.1 * searches)
    assert seen["interval misses"] <= most(searches, 0.05)


def nights(seed, step_at=30, count=30):
    chance = random.Random(seed)
    return [math.log(0.9 if night >= step_at else 1) + chance.gauss(0, 0.02) for night in range(count)]


@pytest.mark.parametrize("series", [100, pytest.param(2000, marks=pytest.mark.slow)])
def test_trend_finds_a_step_of_a_tenth_and_seldom_one_in_a_flat_series(series):
    hits = alarms = 0
    for seed in range(series):
        step_at = 1 + seed % 29
        hits += any(abs(at - step_at) <= 1 for at, _ in change_points(nights(seed, step_at), 0.05, 0.03)[0])
        alarms += bool(change_points(nights(-1 - seed), 0.05, 0.03)[0])
    print(f"found {hits / series:.1%}, false alarms {alarms / series:.1%}")
    assert hits >= 0.9 * series
    assert alarms <= 0.05 * series


@pytest.mark.slow
@pytest.mark.parametrize("count", [4, 6, 10, 100])
def test_trend_keeps_its_false_alarms_at_any_length_with_no_threshold(count):
    alarms = sum(bool(change_points(nights(seed, count, count), 0.05, 0)[0]) for seed in range(400))
    print(f"{count} studies: false alarms {alarms / 400:.1%}")
    assert alarms <= most(400, 0.05)
