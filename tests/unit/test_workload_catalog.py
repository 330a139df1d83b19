import re
from pathlib import Path

import pytest

from benchlab.catalog import workloads

DOCS = Path(__file__).parents[2] / "docs" / "workloads.md"


def test_microbenchmarks_are_32_and_only_the_last_two_change_the_row_count():
    names = workloads.expand("microbenchmarks")
    assert len(set(names)) == 32
    assert [name for name in names if workloads.workload(name, 2, 100).changes_row_count] == names[-2:]
    assert names[-2:] == ["delete", "insert"]


def test_every_offered_name_is_its_own_spelling():
    for name in set(workloads.workload_names()) - {"microbenchmarks"}:
        assert workloads.expand(name) == [name]


@pytest.mark.parametrize(
    ("written", "spelling"),
    [
        ("Read_Only", "read-only"),
        ("read-only_range=10k", "read-only_range=10000"),
        ("read-only_range=10_000", "read-only_range=10000"),
        ("read-only.range = 010", "read-only_range=10"),
        ("range-covered-pk_range=7", "range-covered-pk_range=7"),
        ("point-query_range=100", "point-query"),
        ("write-only_range=10000", "write-only"),
    ],
)
def test_spellings(written, spelling):
    assert workloads.expand(written) == [spelling]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("read-olny", "did you mean 'read-only'"),
        ("read-only_range=0", "from 1 to"),
        ("read-only_range=", "from 1 to"),
        ("read-only_range=1.5", "whole number"),
        ("read-only_range=1; DROP TABLE x", "whole number"),
        ("random-points_range=5001", "from 1 to 5000"),
        ("update-inlist_range=50", "takes no range"),
    ],
)
def test_wrong_names(written, words):
    with pytest.raises(ValueError, match=words):
        workloads.expand(written)


def test_a_range_reaches_the_script():
    assert workloads.workload("read-only_range=37", 3, 500).script.options == {
        "tables": "3",
        "table-size": "500",
        "range-size": "37",
    }


def test_the_manual_gives_every_workload_and_its_default_range():
    rows = re.findall(r"^\| `([\w-]+)` \|[^|]+\| \d+ \|(?: (\d+) \|)?", DOCS.read_text(), re.MULTILINE)
    bare = {name for name in workloads.workload_names() if "=" not in name} - {"microbenchmarks", "tpcc"}
    assert dict(rows) == {
        name: workloads.workload(name, 1, 1).script.options.get("range-size", "") for name in bare
    }
