import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from benchlab.report.trend import findings
from benchlab.stats.trend import trend
from tests.support.studies import changed, ended, nightly
from tests.support.sysbench_logs import log


def step(night, at=12):
    return 0.9 if night >= at else 1


def test_a_change_comes_with_what_changed_there():
    studies = nightly(lambda night, build: step(night), builds=("newest",), upgraded_on=12)
    data = findings(trend(studies[::-1], None, {}, 0.03)).data
    [change] = data["changes"]
    assert (change["folder"], change["date"], change["worse"]) == ("night-12", "2026-03-13", True)
    assert change["ratio"] == pytest.approx(0.9, abs=0.01)
    assert change["cell"]["workload"] == "read-only"
    assert change["what_changed"] == [
        "server version: 8.4.2 → 8.4.3",
        "kernel: 6.1.0 → 6.12.0",
        "gtid_mode: OFF → ON",
    ]


def test_the_ratio_to_a_pinned_baseline_cancels_the_hosts_drift():
    drift = [random.Random(night).uniform(0.7, 1.3) for night in range(20)]
    result = trend(nightly(lambda n, build: drift[n] * (step(n) if build == "newest" else 1)), None, {}, 0.03)
    assert result.baseline == {"build": "pinned"}
    assert [change.point.when.day for change in result.series[0].changes] == ["2026-03-13"]


def test_a_host_that_slows_both_builds_is_a_warning_and_no_change():
    result = trend(nightly(lambda night, build: step(night)), None, {}, 0.03)
    assert not result.worse
    assert "The baseline build=pinned itself changed by -" in result.warnings[-1]


def test_a_baseline_that_was_upgraded_is_not_pinned():
    studies = nightly(lambda night, build: step(night), builds=("newest", "other"), upgraded_on=12)
    result = trend(studies, None, {}, 0.03)
    assert (result.baseline, len(result.worse)) == ({}, 2)
    assert "is not the same software in every study" in result.warnings[0]


def test_a_failed_night_is_no_zero_and_no_change():
    studies = nightly(lambda night, build: 1, builds=("newest",))
    studies[-1] = changed(studies[-1], bool, ended("crashed", "signal 11"))
    found = findings(trend(studies, None, {}, 0.03))
    assert (found.data["changes"], found.data["series"][0]["points"][-1]["value"]) == ([], None)
    assert "night-19 (crashed: signal 11)" in found.warnings[0]
    assert "The latest study has no result" in found.answer[0]


@pytest.mark.parametrize("odd", [0.8, 1.2])
@pytest.mark.parametrize("step_at", [8, 99])
def test_one_odd_night_neither_is_a_change_nor_hides_one(odd, step_at):
    studies = nightly(lambda n, build: step(n, step_at) * (odd if n == 15 else 1), builds=("newest",))
    result = trend(studies, None, {}, 0.03)
    assert [c.point.when.day for c in result.series[0].changes] == ["2026-03-09"] * (step_at == 8)
    assert "for one study only, which counts as no change: night-15" in result.warnings[0]


def test_two_builds_that_are_measured_in_turn_are_two_series():
    studies = [*nightly(lambda n, _: 1, ("mysql",)), *nightly(lambda n, _: 0.7 * step(n), ("mariadb",))]
    assert [series.axes["build"] for series in trend(studies, None, {}, 0.03).worse] == ["mariadb"]


def test_too_few_studies_are_not_called_unchanged():
    studies = nightly(lambda n, _: 0.5 if n == 2 else 1, ("newest",))[:3]
    assert findings(trend(studies, None, {}, 0.03)).answer[0].startswith("There are too few studies")


def test_a_smoke_run_is_left_out():
    studies = nightly(lambda night, build: 0.1 if night == 19 else 1, builds=("newest",))
    studies[-1] = replace(studies[-1], matrix=studies[-1].matrix.model_copy(update={"smoke": True}))
    result = trend(studies, None, {}, 0.03)
    assert (result.worse, result.warnings) == ([], ["night-19 is left out: it is a smoke run."])


def imported(benchlab, levels, one_folder=False):
    folders = []
    for day, level in enumerate(levels, 1):
        Path("run.log").write_text(log(1000 * level * random.Random(day).gauss(1, 0.005)))
        folders.append("all" if one_folder else f"study-{100 - day}")
        labels = ["--label", f"build=8.4.{day}", "--date", f"2026-03-{day:02}"]
        assert benchlab("import", "run.log", "--out", folders[-1], *labels)[0] == 0
    return folders


@pytest.mark.parametrize("one_folder", [False, True])
@pytest.mark.parametrize(
    ("levels", "status", "days"),
    [([1] * 10, 0, []), ([1] * 6 + [0.9] * 4, 1, [7]), ([1] * 4 + [0.8] * 4 + [1] * 4, 0, [5, 9])],
)
def test_it_exits_1_only_if_the_last_change_is_for_the_worse(benchlab, levels, status, days, one_folder):
    code, text, _ = benchlab("trend", *imported(benchlab, levels, one_folder), "--format", "json")
    assert (code, [c["date"] for c in json.loads(text)["changes"]]) == (
        status,
        [f"2026-03-0{d}" for d in days],
    )


@pytest.mark.parametrize("file", ["trend.txt", "trend.md", "trend.html"])
def test_each_format_shows_the_change(benchlab, file):
    assert benchlab("trend", *imported(benchlab, [1] * 5 + [0.9] * 2), "-o", file)[0] == 1
    assert "build: 8.4.5 → 8.4.6" in Path(file).read_text()


def test_logs_that_are_there_can_be_dated_later(benchlab):
    def dates():
        return [row["started_at"] for row in csv.DictReader(benchlab("export", "out")[1].splitlines())]

    Path("run.log").write_text(log())
    benchlab("import", "run.log", "--out", "out")
    assert dates() == [""]
    assert "import them again with --date" in benchlab("trend", "out", "--format", "json")[1]
    # A nightly job may import every log again, which must not move the earlier runs.
    for date in (["--date", "2026-03-01T09:30+02:00"], [], ["--date", "2026-03-02"]):
        benchlab("import", "run.log", "--out", "out", *date)
        assert dates() == ["2026-03-01T07:30:00Z"]
    assert "measured on 2026-03-01" in benchlab("report", "out", "--format", "markdown")[1]
    status, _, errors = benchlab("import", "run.log", "--out", "new", "--date", "03/01/2026")
    assert (status, "write it as 2026-03-01" in errors, Path("new").exists()) == (2, True, False)
