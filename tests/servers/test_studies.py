"""Each shipped study passes --smoke once builds that can be had here are put in."""

import json
from pathlib import Path

import pytest

from tests.support.lab import MARIADB, MYSQL

MATRICES = Path(__file__).parents[2] / "matrices"
# The builds to put in, and the variants and workloads that must then be measured.
STUDIES = {
    "cores-and-allocators": ({"mysql": MYSQL}, 7, 2),
    "allocators-and-large-pages": ({"mysql": MYSQL}, 5, 2),
    "builds-and-allocators": ({"mysql": MYSQL, "maria": MARIADB}, 4, 1),
    "thread-pool": ({"maria": MARIADB}, 4, 3),
    "battle-of-the-mallocators": ({"mysql-8.0": MYSQL, "fb": MARIADB}, 9, 32),
    "upgrade": ({"old": {**MYSQL, "version": "8.0.33"}, "new": MYSQL}, 2, 4),
}


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_a_study_passes_smoke(lab, tmp_path, study, request):
    if "large-pages" in study:
        request.getfixturevalue("huge_pages")
    builds, variants, workloads = STUDIES[study]
    run = lab.run(tmp_path, MATRICES / f"{study}.yml", "--smoke", "--set", f"builds={json.dumps(builds)}")
    assert run.returncode == 0, run.output
    assert {m.status for m in run.measurements} == {"ok"}
    cells = [dict(m.cell) for m in run.measurements]
    assert len({cell["workload"] for cell in cells}) == workloads
    assert len({str(cell | {"workload": "", "threads": ""}) for cell in cells}) == variants
