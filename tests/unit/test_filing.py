"""Fetched archives, and the CSV."""

import csv
import io
import tarfile

import pytest

from benchlab.core.errors import LabError
from benchlab.results.export import write_csv
from benchlab.results.filing import file_archive
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Measurement, Status, Study


def file(folder, files, cut=None):
    archive = folder.path / ".incoming.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    archive.write_bytes(archive.read_bytes()[:cut])
    return [attempt.name for attempt in file_archive(folder, "../host", archive)]


@pytest.fixture
def folder(tmp_path):
    made = ResultsFolder(tmp_path / "results")
    made.create("study")
    return made


def test_an_archive_fetched_twice_is_filed_once_and_a_later_one_is_numbered_on(folder):
    first = {"round-001/v/attempt-1/job.json": b"1"}
    assert file(folder, first) == ["attempt-1"]
    assert file(folder, first) == []
    assert file(folder, {"round-001/v/attempt-1/job.json": b"2"}) == ["attempt-2"]
    assert len(list(folder.path.glob("hosts/*/round-001/v/*/job.json"))) == 2


@pytest.mark.parametrize(
    ("extra", "cut"), [({"../../outside": b"x"}, None), ({"big": bytes(range(256)) * 999}, 400)]
)
def test_a_bad_archive_files_nothing(folder, tmp_path, extra, cut):
    with pytest.raises(LabError, match="cannot store the results"):
        file(folder, {"round-001/v/attempt-1/job.json": b"1", **extra}, cut)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["study.json"]


def test_the_csv_holds_no_formula_and_no_false_zero(tmp_path):
    cell = {"build": "=1+1", "mysqld.x": "-1", "workload": "a,b"}
    measurement = Measurement("@host", 1, cell, Status.FAILED, "+cmd\n2")
    write_csv(Study(tmp_path, "s", [measurement]), text := io.StringIO())
    [row] = csv.DictReader(io.StringIO(text.getvalue()))
    assert [row[name] for name in ("host", *cell, "reason")] == ["'@host", "'=1+1", "-1", "a,b", "'+cmd\n2"]
    assert row["qps"] == row["rss_peak_bytes"] == row["ignored_errors"] == ""
