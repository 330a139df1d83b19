"""The ways into a study, and into its data, other than the benchlab command."""

import json
import re

import pytest

from benchlab.core.errors import BadInputError
from benchlab.host.lab import Lab as Root
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.load import load_plan
from benchlab.results.reader import read_study
from benchlab.study.ansible import events
from benchlab.study.ansible.playbook import Ansible
from benchlab.study.run import run_study
from tests.support.lab import MARIADB, write_matrix
from tests.support.playbook import run_playbook

pytestmark = pytest.mark.slow

MATRIX = {"builds": {"maria": MARIADB}, "axes": {"workload": "point-query", "threads": 1}}
OWN_PLAYBOOK = """
- hosts: all
  gather_facts: false
  roles:
    - role: benchlab.mysql.benchmark
      benchmark_matrix: matrix.yml
      benchmark_results_dir: first
    - role: benchlab.mysql.benchmark
      benchmark_matrix: matrix.yml
      benchmark_matrix_set: [axes.threads=2]
      benchmark_results_dir: second
"""
STEP_BY_STEP = """
- hosts: all
  gather_facts: false
  vars: {benchmark_matrix: matrix.yml, benchmark_results_dir: results}
  tasks:
    - import_role: {name: benchlab.mysql.benchmark, tasks_from: preflight}
    - include_role: {name: "benchlab.mysql.{{ step }}"}
      loop: [lab_host, host_tuning, mysql_build, allocator, sysbench]
      loop_control: {loop_var: step}
    - import_role: {name: benchlab.mysql.benchmark, tasks_from: register}
    - import_role: {name: benchlab.mysql.benchmark, tasks_from: load}
    - import_role: {name: benchlab.mysql.benchmark}
    - assert: {that: "'results/report.html' is not exists"}
    - import_role: {name: benchlab.mysql.lab_host, tasks_from: release}
    - import_role: {name: benchlab.mysql.benchmark, tasks_from: close}
"""
IMPORTED_SITE = """
- import_playbook: benchlab.mysql.site
  vars: {benchmark_matrix: matrix.yml, benchmark_results_dir: results}
"""


@pytest.fixture
def play(lab, tmp_path, monkeypatch):
    """Runs a playbook from an empty folder, with no configuration of ours."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.cfg").touch()
    env = {"ANSIBLE_CONFIG": str(tmp_path / "empty.cfg"), "ANSIBLE_PYTHON_INTERPRETER": "/usr/bin/python3"}

    def run(text, *arguments, **more):
        (tmp_path / "play.yml").write_text(text)
        return run_playbook("play.yml", "-i", lab.inventory, *arguments, env=env | more)

    return run


def outcomes(study):
    return sorted((m.round, m.cell["threads"], m.status) for m in study.measurements)


def test_a_matrix_grown_in_memory_is_measured_only_where_it_grew(lab, tmp_path):
    matrix, heard = load_plan(str(write_matrix(tmp_path, MATRIX))).matrix, []
    (tmp_path / "matrix.yml").unlink()

    def run(matrix):
        heard.clear()
        return run_study(
            matrix, tmp_path / "results", Ansible([str(lab.inventory)], []), listener=heard.append
        )

    first = run(matrix)
    assert (first.failure, outcomes(first.study)) == (None, [(1, "1", "ok")])
    second = run(matrix.model_copy(update={"axes": {**matrix.axes, "threads": ["1", "2"]}}))
    assert (second.failure, outcomes(second.study)) == (None, [(1, "1", "ok"), (1, "2", "ok")])
    [line] = [line for each in heard if isinstance(each, events.Measured) for line in each.lines]
    assert line.startswith("point-query, 2 threads: ")
    assert [each.progress.starts_left for each in heard if isinstance(each, events.Starting)] == [1]
    assert (heard[0], heard[-1]) == (events.Began(["localhost"]), second.playbook)

    with pytest.raises(BadInputError, match="duration: was"):
        run(matrix.model_copy(update={"duration": 77}))
    assert heard == []


def test_the_role_alone_runs_a_whole_study_each_time_that_it_is_used(lab, play, tmp_path):
    write_matrix(tmp_path, MATRIX)
    done = play(OWN_PLAYBOOK)
    assert done.returncode == 0, done.stdout
    for folder, threads in (("first", "1"), ("second", "2")):
        assert outcomes(read_study(tmp_path / folder)) == [(1, threads, "ok")]
        assert (tmp_path / folder / "report.html").exists()
    assert not Root(str(lab.root)).lock_file.exists()


def test_a_playbook_that_calls_the_entry_points_closes_the_study_itself(play, tmp_path):
    write_matrix(tmp_path, MATRIX)
    done = play(STEP_BY_STEP)
    assert done.returncode == 0, done.stdout
    assert outcomes(read_study(tmp_path / "results")) == [(1, "1", "ok")]
    assert (tmp_path / "results/report.html").exists()


def test_a_playbook_that_imports_the_collections_own(play, tmp_path):
    write_matrix(tmp_path, MATRIX)
    done = play(IMPORTED_SITE)
    assert done.returncode == 0, done.stdout
    assert outcomes(read_study(tmp_path / "results")) == [(1, "1", "ok")]


def test_the_role_dataset_loads_what_a_study_would(lab, play, tmp_path):
    options = {"innodb_page_size": "8k"}
    matrix = write_matrix(tmp_path, MATRIX | {"dataset": {"tables": 1, "rows": 1200}, "mysqld": options})
    (expected,) = DataSets(load_plan(str(matrix))).all
    loaded = lab.root / "datasets" / expected.key / "loaded.json"

    def run(**variables):
        dataset = {"build": "maria", "tables": 1, "rows": 1200, "options": options} | variables
        roles = [
            {"role": "benchlab.mysql.mysql_build", "mysql_build_builds": MATRIX["builds"]},
            {"role": "benchlab.mysql.dataset", **{f"dataset_{name}": each for name, each in dataset.items()}},
        ]
        tasks = [{"assert": {"that": f"dataset_key == '{expected.key}'"}}]
        done = play(json.dumps([{"hosts": "all", "gather_facts": False, "roles": roles, "tasks": tasks}]))
        assert not Root(str(lab.root)).lock_file.exists()
        return done.stdout, *map(int, re.search(r"changed=(\d+).*failed=(\d+)", done.stdout).groups())

    output, _, failed = run()
    assert failed == 0, output
    assert "1200" in json.dumps(json.loads(loaded.read_text())["rows"])
    assert run()[1:] == (0, 0)
    assert "dataset_build: unknown build 'mraia'" in run(build="mraia")[0]
    assert run(state="absent")[1:] == (1, 0)
    assert not loaded.parent.exists()
