import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.lab import Lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def open_folder():
    """Unlike tmp_path, a folder that the server's user may enter."""
    folder = Path(tempfile.mkdtemp(prefix="benchlab-test-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def lab(open_folder):
    """One root for the whole session, so that builds and data are shared.

    Set BENCHLAB_TEST_FOLDER to keep it between sessions.
    """
    kept = os.environ.get("BENCHLAB_TEST_FOLDER")
    folder = Path(kept) if kept else open_folder
    folder.mkdir(exist_ok=True)
    shared = Lab.at(folder)
    yield shared
    done = shared.command("stop" if kept else "teardown")
    assert done.returncode == 0, done.stderr
