"""The axes `rate` and `rows`, and the key `objective`, from the matrix to the job."""

import json
from dataclasses import asdict, replace

import pytest
from pydantic import TypeAdapter

from benchlab.core.errors import BadInputError
from benchlab.matrix.schema import Matrix
from benchlab.plan import meaning, smoke
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.jobs.jobs import Jobs
from benchlab.plan.load import load_plan
from benchlab.plan.variants import Plan
from benchlab.plan.warnings.warnings import warnings
from benchlab.results.model import Measurement, Status
from benchlab.stats.schedule.schedule import starts_left
from benchlab.study.actions.rounds import Member, NextStart
from benchlab.study.ansible.events import Progress
from benchlab.study.estimate import CostEstimate
from benchlab.study.growth import _differences
from tests.support.plans import first_job, host_for, plan_for


def option(run, name):
    return next(each for each in run.arguments if each.startswith(f"--{name}=")).partition("=")[2]


def measured(plan):
    return [
        Measurement("h", 1, cell, Status.OK, meaning=meaning.of_variant(plan.matrix, variant))
        for variant in plan.variants
        for cell in variant.cells
    ]


def test_each_rate_is_a_cell_of_one_start_with_keys_of_its_own():
    job = first_job(plan_for(axes={"rate": [0, "1k", 2000]}, client={"rate": 7}))
    assert [cell.axes["rate"] for cell in job.cells] == ["0", "1000", "2000"]
    assert [option(cell.run, "rate") for cell in job.cells] == ["0", "1000", "2000"]
    assert len({cell.folder for cell in job.cells}) == 3
    assert len({option(cell.run, "rand-seed") for cell in job.cells}) == 3
    assert "client.rate" not in job.meaning


def test_without_the_axes_cells_keep_their_names():
    plan = plan_for(client={"rate": 7}, dataset={"rows": 500})
    assert not {"rate", "rows"} & plan.cells[0].keys()
    assert option(first_job(plan).cells[0].run, "rate") == "7"


def test_each_number_of_rows_is_the_data_set_that_dataset_rows_would_give():
    plan = plan_for(axes={"rows": ["1k", "2k"]})
    for variant, rows in zip(plan.variants, (1000, 2000), strict=True):
        job = Jobs(plan, host_for(plan), "lease").start(variant, 1)
        plain = first_job(plan_for(dataset={"rows": rows}))
        assert (job.dataset, job.scripts, job.meaning) == (plain.dataset, plain.scripts, plain.meaning)
    assert not warnings(plan)


def test_an_own_schema_is_loaded_for_each_number_of_rows():
    own = {"script": "a.lua", "files": {"a.lua": ""}, "prepare": True}
    plan = plan_for(workloads={"own": own}, axes={"workload": "own", "rows": [10, 20]})
    loads = [Jobs(plan, host_for(plan), "lease").load(data) for data in DataSets(plan).all]
    assert [load.dataset.schemas[0].script.offered["table_size"] for load in loads] == [10, 20]


def test_neither_axis_is_compared_unless_the_baseline_names_it():
    axes = {"rows": [10, 20], "rate": [1, 2]}
    assert plan_for(axes=axes).baseline == {}
    assert plan_for(axes={**axes, "buffer_pool": ["1G", "2G"]}).baseline == {"buffer_pool": "1G"}
    assert plan_for(axes=axes, baseline={"rows": 20}).baseline == {"rows": "20"}


def test_exclude_takes_both_axes_and_matches_nothing_without_them():
    plan = plan_for(axes={"rows": [10, "1k"], "rate": [1, 2]}, exclude=[{"rows": "1k", "rate": 2}])
    assert [(cell["rows"], cell["rate"]) for cell in plan.cells] == [("10", "1"), ("10", "2"), ("1000", "1")]
    assert plan_for(exclude=[{"rate": 2}]).unused_exclusions == {0}


def test_smoke_keeps_one_small_size_one_low_rate_and_full_speed():
    matrix = plan_for(axes={"rows": ["1M", "10M"], "rate": [1000, 2000, 0]}, baseline={"rows": "1M"}).matrix
    plan = Plan(smoke.shrink_matrix(matrix))
    assert [(cell["rows"], cell["rate"]) for cell in plan.cells] == [("2000", "50"), ("2000", "0")]
    assert set(first_job(plan).dataset.schemas[0].rows.values()) == {2000}


def test_a_study_gains_values_and_an_objective_but_not_an_axis():
    begun = measured(plan_for(axes={"rate": 100, "rows": 10}, rounds=1))
    grown = plan_for(axes={"rate": [100, 200], "rows": 10}, rounds=1, objective={"metric": "tps"})
    assert not _differences(grown, begun)
    [start] = starts_left(grown, begun, ["h"])
    assert [client.rate for client in start.variant.clients] == ["200"]
    assert not _differences(plan_for(axes={"rate": 100, "rows": [10, 20]}), begun)
    plain = measured(plan_for())
    assert _differences(grown, [replace(m, cell={**m.cell, "rows": "10"}) for m in plain])[0] == (
        "axes.rate: was unset, now 100, 200"
    )
    assert _differences(plan_for(axes={"rows": 10}), plain) == ["axes.rows: was unset, now 10"]


def test_the_cells_left_survive_the_trip_through_ansible():
    clients = [*plan_for(axes={"rate": [0, 5]}).variants[0].clients, *plan_for().variants[0].clients]
    start = NextStart([Member(1, 0, clients, [])], False, Progress(1, 1, 1))
    assert TypeAdapter(NextStart).validate_python(json.loads(json.dumps(asdict(start)))) == start


def test_the_estimate_knows_how_long_events_take_at_a_rate():
    slow, fast = (plan_for(axes={"rate": rate}, events=6000, warmup=0) for rate in (10, 100))
    seconds = [CostEstimate(plan).start_seconds(plan.variants[0]) for plan in (slow, fast)]
    assert seconds[0] - seconds[1] == pytest.approx(540)


def test_limits_are_read_in_the_units_of_their_metrics_and_read_back_the_same():
    limits = {"rss_peak_bytes": "40G", "latency_p99_ms": "0.5s", "qps": "10k", "ignored_errors": 0}
    matrix = plan_for(objective={"limits": limits | {"buffer_pool_miss_rate": "0.001%"}}).matrix
    assert list(matrix.objective.limits.values()) == [40 * 2**30, 500, 10_000, 0, pytest.approx(1e-5)]
    assert Matrix.model_validate_json(matrix.model_dump_json()) == matrix


@pytest.mark.parametrize(
    ("assignment", "said"),
    [
        ("objective.metric=latency_p99", "latency_p99_ms"),
        ("objective.limits={rss: 1G}", "unknown metric"),
        ("objective.limits={rss_peak_bytes: 40}", "give a unit"),
        ("objective.limits={latency_p99_ms: -1}", "is not a latency"),
        ("objective.limits={qps: 1e999}", "is not a number"),
        ("objective.limits={buffer_pool_miss_rate: 5}", "with its sign"),
        ("objective.limits=[qps]", "expected a mapping"),
        ("axes.rate=[1k, 1000]", "listed twice"),
        ("axes.rows=0", "out of range"),
    ],
)
def test_a_mistake_is_named_with_its_fix(assignment, said):
    with pytest.raises(BadInputError, match=said):
        load_plan("demo", [assignment])
