"""Commands say how things stand, in plain words."""

import re
import shutil

import pytest

from benchlab.core.errors import BadInputError, plain
from benchlab.host.instances.serving import _find_client
from benchlab.plan.load import load_plan
from benchlab.study.actions.servers import first_variant
from tests.support.held_hosts import FORMAT_1
from tests.support.lab import Lab, benchlab
from tests.support.plans import host_for, opened, plan_for

RAW = re.compile(
    r"Errno|Traceback|pydantic|\[type=|(Input|String|Value) should|unable to parse|valid (int|str)"
)


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (OSError(13, "Permission denied", "/it's"), "/it's: Permission denied"),
        (OSError(28, "No space left on device"), "No space left on device"),
        (OSError(18, "Invalid cross-device link", "/a", None, "/b"), "/b: Invalid cross-device link"),
        ("no x: <urlopen error [Errno -2] Name or service not known>", "no x: Name or service not known"),
    ],
)
def test_an_error_number_is_never_shown(error, said):
    assert plain(error) == said


@pytest.mark.parametrize(
    ("assignment", "said"),
    [
        ("seed=abc", "seed: expected a whole number"),
        ("name=''", "is empty"),
        (f"name={'n' * 201}", "200"),
        ("dataset.tables=0", "must be at least 1"),
        ("dataset.tables=10001", "must be at most 10000"),
        ("workloads.w={script: w.lua, options: {'1x': 1}}", "must begin with a letter"),
        ("workloads.w={script: w.lua, files: {a: [b]}}", "expected one value"),
    ],
)
def test_a_mistake_in_a_matrix_is_told_in_the_labs_words(assignment, said):
    with pytest.raises(BadInputError, match=said) as raised:
        load_plan("demo", [assignment])
    assert not RAW.search(str(raised.value))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("matrix.json", "{", "matrix.json is damaged: it is not valid JSON"),
        ("matrix.json", "{}", "matrix.json is damaged: builds: name a build"),
        ("study.json", '{"format": 1}', "study.json is damaged: it has no id"),
    ],
)
def test_a_damaged_results_folder(tmp_path, name, content, said):
    folder = shutil.copytree(FORMAT_1, tmp_path / "results")
    (folder / name).write_text(content)
    done = benchlab("run", "demo", "-i", Lab.at(tmp_path).inventory, "--out", folder)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert not RAW.search(done.stderr)


def test_up_names_only_a_client_that_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    plan = plan_for()

    def advice():
        client = _find_client(str(tmp_path))
        return first_variant(opened(plan), host_for(plan), client).returned.advice

    def install(name, status):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\nexit {status}\n")
        (tmp_path / name).chmod(0o755)

    install("bin/mysql", 127)
    assert "No SQL client is installed there" in advice()
    install("path/mariadb", 0)
    assert f"\n  {tmp_path}/path/mariadb --no-defaults --socket=/lab/run/mysqld.sock" in advice()
    install("bin/mysql", 0)
    assert f"\n  {tmp_path}/bin/mysql --no-defaults" in advice()
