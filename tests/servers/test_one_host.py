"""A study has one host to itself, and that host stays as it was."""

import json
import re

import pytest
import yaml

from tests.support.lab import MARIADB, benchlab, write_matrix

MATRIX = {"name": "first", "builds": {"maria": MARIADB}, "axes": {"workload": "point-query", "threads": 1}}


def inventory(folder, **roots):
    hosts = {
        name: {"ansible_connection": "local", "benchlab_root": str(root)} for name, root in roots.items()
    }
    (folder / "hosts.yml").write_text(yaml.safe_dump({"all": {"hosts": hosts}}))
    return ["-i", folder / "hosts.yml"]


def test_two_names_for_one_machine_are_refused(tmp_path):
    hosts = inventory(tmp_path, a=tmp_path / "root", b=tmp_path / "root")
    done = benchlab(
        "run", write_matrix(tmp_path, MATRIX), *hosts, "--", "-e", "benchlab_share_host=1", cwd=tmp_path
    )
    assert done.returncode == 1
    assert "a and b are the same machine" in done.stderr
    assert not (tmp_path / "root").exists()


@pytest.mark.slow
def test_two_roots_on_one_machine_are_warned_of_in_the_results(lab, open_folder, tmp_path):
    hosts = [*inventory(tmp_path, a=lab.root, b=open_folder / "twin"), "--", "-e", "benchlab_share_host=1"]
    try:
        done = benchlab("run", write_matrix(tmp_path, MATRIX), *hosts, cwd=tmp_path)
    finally:
        assert benchlab("teardown", *hosts, "--limit", "b").returncode == 0
    assert done.returncode == 0, done.stderr
    assert (
        "a and b are the same machine"
        in benchlab("report", tmp_path / "results/first").stdout.split("Warnings")[1]
    )


@pytest.mark.slow
def test_a_study_under_another_root_is_refused(lab, tmp_path):
    process = lab.launch(tmp_path, {**MATRIX, "duration": 600})
    try:
        lab.measuring()
        hosts = inventory(tmp_path, localhost=tmp_path / "root")
        second = benchlab("run", write_matrix(tmp_path / "second", MATRIX), *hosts, cwd=tmp_path)
    finally:
        lab.command("stop")
        process.communicate()
    assert second.returncode == 1
    # Another worker's study may be the one that it names.
    assert re.search(r"in use by .+, under /.+benchlab_share_host", " ".join(second.stderr.split()))
    assert not (tmp_path / "root").exists()


@pytest.mark.slow
def test_a_host_that_changed_is_refused_or_warned_of_in_every_comparison(lab, tmp_path):
    matrix = {**MATRIX, "axes": {**MATRIX["axes"], "allocator": ["glibc", "jemalloc"]}}
    first = lab.run(tmp_path, matrix)
    [file], rows = first.folder.rglob("facts.json"), first.rows
    facts = json.loads(file.read_text())

    file.write_text(json.dumps({**facts, "cpu_count": 999}))
    refused = lab.run(tmp_path, matrix, "--set", "rounds=2")
    assert (refused.returncode, refused.rows) == (1, rows)
    assert "not the host that began the study: cpu_count" in refused.output

    file.write_text(json.dumps({**facts, "kernel": "4.19"}))
    assert "changed during the study" not in lab.run(tmp_path, matrix).output
    assert lab.run(tmp_path, matrix, "--set", "rounds=2").returncode == 0
    warnings = json.loads(benchlab("compare", first.folder, "--format", "json").stdout)["warnings"]
    assert any("changed during the study" in each and "4.19" in each for each in warnings)
