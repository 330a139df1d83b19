"""The lock of a study that was killed, as the next run meets it."""

import pytest

from tests.support.held_hosts import GOT_THE_HOST, NO_SERVER, hold
from tests.support.lab import Lab


@pytest.mark.slow
def test_a_moved_folder_resumes_and_a_new_one_is_told_of_it(place, tmp_path):
    lab = Lab.at(place)
    try:
        hold(lab, tmp_path / "old")
        (tmp_path / "old").rename(tmp_path / "new")
        fresh = lab.run(tmp_path / "old", NO_SERVER)
        assert "give its results folder to --out, wherever it is now" in fresh.output
        assert GOT_THE_HOST in lab.run(tmp_path / "new", NO_SERVER).output
        assert not (lab.root / "state/lease.json").exists()
    finally:
        lab.command("stop")


@pytest.mark.slow
def test_another_root_is_refused_between_starts(place, tmp_path):
    (place / "second").mkdir()
    first, second = Lab.at(place), Lab.at(place / "second")
    try:
        hold(first, tmp_path / "first")
        refused = second.run(tmp_path, NO_SERVER, "--", "-e", "benchlab_share_host=false")
        assert not second.root.exists()
        assert GOT_THE_HOST in second.run(tmp_path, NO_SERVER).output
    finally:
        first.command("stop")
    assert refused.returncode == 1
    # Another worker's study may be the one that it names.
    assert "If it was abandoned, its user can run `benchlab stop" in refused.output
