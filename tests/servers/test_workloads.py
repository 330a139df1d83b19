"""Each workload does what its name says, by the server's own counters."""

from typing import NamedTuple

import pytest

from benchlab.catalog import workloads
from tests.support.lab import MARIADB, MYSQL, SMALL

TABLES, ROWS = SMALL["dataset"]["tables"], SMALL["dataset"]["rows"]
EVENTS = 200
SERVERS = {
    "builds": {"mysql": MYSQL, "maria": MARIADB},
    "configs": {"innodb": {"build": "mysql"}, "myrocks": {"build": "maria", "engine": "rocksdb"}},
    "duration": None,
}


class Event(NamedTuple):
    select: int = 0
    update: int = 0
    delete: int = 0
    insert: int = 0
    commit: int = 0
    lookups: float = 1  # descents of an index
    steps: float = 0  # moves to its next entry
    sorted: float = 0


def in_range(size):
    """The mean rows of a range that starts anywhere, and may run off the end of the table."""
    return sum(min(size, left) for left in range(1, ROWS + 1)) / ROWS


def in_list(size):
    """The mean number of different values among so many draws."""
    return ROWS * (1 - (1 - 1 / ROWS) ** size)


def read_only(size):
    return Event(select=14, commit=1, lookups=14, steps=4 * in_range(size), sorted=2 * in_range(size))


def read_write(size):
    return read_only(size)._replace(update=2, delete=1, insert=1, lookups=17)


ONE_RANGE = Event(select=11, commit=1, lookups=11, steps=in_range(1000))
EXPECTED = {
    "dbstress-like-read-only": Event(select=2, lookups=24, steps=20),
    "dbstress-like-read-update": Event(select=2, update=1, lookups=25, steps=20),
    "dbstress-like-read-write": Event(select=2, update=1, delete=1, insert=1, commit=1, lookups=26, steps=20),
    "update-inlist": Event(update=1, lookups=10),
    **{f"update-{kind}": Event(update=1) for kind in ("index", "nonindex", "one", "zipf")},
    "write-only": Event(update=2, delete=1, insert=1, commit=1, lookups=3),
    **{f"read-write_range={size}": read_write(size) for size in (10, 100)},
    "scan": Event(select=1),
    **{f"read-only_range={size}": read_only(size) for size in (10, 100, 10000)},
    "read-only-count_range=1000": Event(select=1, steps=in_range(1000)),
    **{f"read-only-{kind}_range=1000": ONE_RANGE for kind in ("simple", "sum")},
    **{
        f"read-only-{kind}_range=1000": ONE_RANGE._replace(sorted=in_range(1000))
        for kind in ("order", "distinct")
    },
    "point-query": Event(select=1),
    **{f"random-points_range={size}": Event(select=1, lookups=in_list(size)) for size in (10, 100, 1000)},
    "hot-points_range=100": Event(select=1, lookups=100),
    **{
        f"{shape}-{cover}-{index}_range=100": event
        for cover in ("covered", "notcovered")
        for shape, index, event in (
            ("points", "pk", Event(select=1, lookups=in_list(100))),
            ("points", "si", Event(select=1, lookups=in_list(100), steps=in_list(100))),
            ("range", "pk", Event(select=1, steps=in_range(101))),
            ("range", "si", Event(select=1, steps=in_range(101))),
        )
    },
    "delete": Event(delete=1),
    "insert": Event(insert=1, lookups=0),
}
LOOK_ALIKES = [name for name in EXPECTED if name.startswith("dbstress")]
on_both = pytest.mark.parametrize("config", SERVERS["configs"])


@pytest.fixture(scope="module")
def counters(lab, tmp_path_factory):
    """Changes of the server's status, by config and workload."""
    axes = {"workload": [*LOOK_ALIKES, "microbenchmarks"], "threads": 1}
    run = lab.run(tmp_path_factory.mktemp("workloads"), {**SERVERS, "axes": axes, "events": EVENTS})
    assert run.returncode == 0, run.output
    taken = run.measurements
    assert [m.status for m in taken] == ["ok"] * 2 * 35
    return {(m.cell["config"], m.cell["workload"]): m.details.status_changes() for m in taken}


@on_both
@pytest.mark.parametrize("name", EXPECTED)
def test_statements_and_rows_of_an_event(counters, config, name):
    event, changes = EXPECTED[name], counters[config, name]
    for verb in ("select", "update", "delete", "insert", "commit"):
        assert changes.get(f"Com_{verb}", 0) == getattr(event, verb) * EVENTS, verb
    assert changes.get("Com_stmt_prepare", 0) == workloads.workload(name, TABLES, ROWS).prepared_per_thread

    def each(counter):
        return changes.get(counter, 0) / EVENTS

    if name == "scan":
        assert each("Handler_read_rnd_next") == pytest.approx(ROWS, rel=0.01)
        return
    # Opening the tables takes up to 100 lookups in the data dictionary, which is under one for each event.
    assert each("Handler_read_key") == pytest.approx(event.lookups, rel=0.02, abs=0.75)
    assert each("Handler_read_next") == pytest.approx(event.steps, rel=0.15, abs=0.75)
    # DISTINCT has fewer rows to sort after update-inlist, which gives ten of them the same value.
    assert each("Sort_rows") == pytest.approx(event.sorted, rel=0.35)
    # A write that finds no row, or changes nothing, is not counted here.
    assert each("Handler_update") == pytest.approx(10 if name == "update-inlist" else event.update, rel=0.02)
    assert each("Handler_delete") == pytest.approx(event.delete, rel=0.06)


@on_both
@pytest.mark.parametrize("shape", ["points", "range"])
def test_only_the_notcovered_tests_fetch_rows_and_send_their_text(counters, config, shape):
    def extra(counter, index):
        more, less = (
            counters[config, f"{shape}-{cover}-{index}_range=100"] for cover in ("notcovered", "covered")
        )
        return (more.get(counter, 0) - less.get(counter, 0)) / EVENTS

    row_fetches = "Innodb_buffer_pool_read_requests" if config == "innodb" else "Rocksdb_number_keys_read"
    assert extra(row_fetches, "si") > 80
    assert abs(extra(row_fetches, "pk")) < 20
    assert extra("Bytes_sent", "si") > 80 * 119
    assert extra("Bytes_sent", "pk") > 80 * 119


@pytest.mark.slow
def test_the_labs_scripts_run_unprepared_with_more_threads_than_rows(lab, tmp_path):
    names = [*LOOK_ALIKES, "update-inlist", "update-zipf", "scan", "hot-points", "range-covered-si"]
    matrix = {
        **SERVERS,
        "axes": {"workload": [*names, "random-points_range=5000"], "threads": 8},
        "dataset": {"tables": 1, "rows": 3},
        "client": {"prepared_statements": False},
        "events": 40,
    }
    run = lab.run(tmp_path, matrix)
    assert [m.status for m in run.measurements] == ["ok"] * 2 * 9, run.output
    for measurement in run.measurements:
        changes = measurement.details.status_changes()
        assert "Com_stmt_execute" not in changes
        assert changes.get("Com_select", 0) + changes.get("Com_update", 0) >= 40
