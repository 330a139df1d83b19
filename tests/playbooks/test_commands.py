"""Commands that must refuse before any host is touched."""

import pytest

from tests.support.lab import MYSQL, Lab, benchlab, write_matrix


def refused(done, said):
    assert done.returncode == 2, done.stderr
    assert said in done.stderr
    assert "Traceback" not in done.stderr


def test_init_writes_a_matrix_that_plans_and_overwrites_nothing(tmp_path):
    assert benchlab("init", tmp_path / "new").returncode == 0
    matrix = tmp_path / "new" / "matrix.yml"
    assert "3 variants, 12 cells" in benchlab("plan", matrix).stdout
    matrix.write_text("mine")
    refused(benchlab("init", tmp_path / "new"), "exists")
    assert matrix.read_text() == "mine"


def test_a_wrong_matrix_touches_nothing(tmp_path):
    lab = Lab.at(tmp_path)
    run = lab.run(tmp_path, {"builds": {"m": MYSQL}, "axes": {"threads": 0}})
    assert run.returncode == 2
    assert "matrix.yml:" in run.output
    assert not lab.root.exists()
    assert not run.folder.exists()


@pytest.mark.parametrize(
    ("content", "extra", "said"),
    [
        (None, [], "no such inventory"),
        ("all:\n  hosts: {}\n", [], "matches no host"),
        ("all:\n  hosts:\n    a.example:\n", ["--", "--limit", "b.example"], "matches no host"),
    ],
)
def test_an_inventory_that_matches_no_host(tmp_path, content, extra, said):
    if content:
        (tmp_path / "hosts.yml").write_text(content)
    refused(benchlab("run", "demo", "-i", "hosts.yml", *extra, cwd=tmp_path), said)
    assert not (tmp_path / "results").exists()


def test_a_folder_that_is_not_the_labs(tmp_path):
    matrix = write_matrix(tmp_path, {"builds": {"m": MYSQL}})
    refused(benchlab("run", matrix, "--out", tmp_path), "is not a results folder")
    refused(benchlab("export", tmp_path), "is not a results folder")
    assert list(tmp_path.iterdir()) == [matrix]


def test_a_root_that_holds_other_files_is_neither_used_nor_removed(tmp_path):
    lab = Lab.at(tmp_path)
    lab.root.mkdir()
    (lab.root / "precious").touch()
    for done in (lab.command("provision", "demo"), lab.command("teardown")):
        assert done.returncode == 1
        assert "error: host localhost, step" in done.stderr
        assert "The full log is" in done.stderr
    assert [path.name for path in lab.root.iterdir()] == ["precious"]
