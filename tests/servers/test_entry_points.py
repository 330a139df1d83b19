"""The ways into a study, and into its data, other than the benchlab command."""

import json
import re

import pytest

from benchlab.core.errors import BadInputError
from benchlab.host.lab import Lab as Root
from benchlab.plan.datasets import DataSets
from benchlab.plan.load import load_plan
from benchlab.results.reader import read_study
from benchlab.study import events
from benchlab.study.run import run_study
from tests.support.lab import MARIADB, write_matrix
from tests.support.playbook import CHECKOUT, run_playbook

pytestmark = pytest.mark.slow

MATRIX = {"builds": {"maria": MARIADB}, "axes": {"workload": "point-query", "threads": 1}}
# playbooks/site.yml of 4e89209, with the files that it imported written out.
RELEASED_SITE = """
- hosts: all
  gather_facts: false
  tasks:
    - import_role: {name: lab_host, tasks_from: preflight}
      vars:
        lab_host_matrix: "{{ playbook_dir }}/matrix.yml"
        lab_host_matrix_set: [axes.threads=2]
        lab_host_results_dir: "{{ playbook_dir }}/results"
- hosts: all
  strategy: free
  gather_facts: false
  tasks:
    - block:
        - import_role: {name: lab_host}
        - import_role: {name: host_tuning}
        - include_role: {name: lab_host, tasks_from: survey}
          when: host_tuning_result.changed | bool
        - import_role: {name: mysql_build}
        - import_role: {name: allocator}
        - import_role: {name: sysbench}
        - import_role: {name: benchmark, tasks_from: enrol}
        - import_role: {name: dataset}
          when: benchmark_enrolled.rounds | length > 0
          vars: {dataset_required: false}
        - import_role: {name: benchmark}
      always:
        - import_role: {name: lab_host, tasks_from: release}
          vars: {lab_host_only_lease: "{{ lab_host_study.lease.id }}"}
- hosts: all
  gather_facts: false
  tasks:
    - import_role: {name: benchmark, tasks_from: close}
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
            matrix, tmp_path / "results", inventories=[str(lab.inventory)], listener=heard.append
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


def test_a_playbook_written_for_the_first_release(play, tmp_path):
    write_matrix(tmp_path, MATRIX | {"dataset": {"tables": 1, "rows": 1100}})
    done = play(RELEASED_SITE, ANSIBLE_ROLES_PATH=str(CHECKOUT / "roles"))
    assert done.returncode == 0, done.stdout
    assert outcomes(read_study(tmp_path / "results")) == [(1, "2", "ok")]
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
