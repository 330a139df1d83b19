import os
import pwd
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import settings

from benchlab.host.lab import SYSTEM_USER
from tests.support.lab import HUGE_PAGES, Lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Workers share the server's user, so no worker's root may own it and remove it at teardown."""
    is_worker = hasattr(session.config, "workerinput")
    only_unit_tests = all("tests/unit" in argument for argument in session.config.args)
    if is_worker or only_unit_tests:
        return
    if os.geteuid() == 0 and SYSTEM_USER not in {user.pw_name for user in pwd.getpwall()}:
        subprocess.run(["/usr/sbin/useradd", "--system", "--home-dir=/nonexistent", SYSTEM_USER], check=True)
        session.config.add_cleanup(lambda: subprocess.run(["/usr/sbin/userdel", SYSTEM_USER], check=True))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's fixture go to one worker."""
    for item in items:
        if any(each[-1].scope == "module" for each in item._fixtureinfo.name2fixturedefs.values()):
            item.add_marker(pytest.mark.xdist_group(str(item.path.relative_to(item.config.rootpath))))


@pytest.fixture(scope="session")
def open_folder():
    """Unlike tmp_path, a folder that the server's user may enter."""
    folder = Path(tempfile.mkdtemp(prefix="benchlab-test-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def lab(open_folder, worker_id):
    """One root for all of a worker's tests, so that builds and data are shared.

    Set BENCHLAB_TEST_FOLDER to keep it between sessions.
    """
    kept = os.environ.get("BENCHLAB_TEST_FOLDER")
    folder = Path(kept, worker_id) if kept else open_folder
    folder.mkdir(parents=True, exist_ok=True)
    shared = Lab.at(folder)
    yield shared
    done = shared.command("stop" if kept else "teardown")
    assert done.returncode == 0, done.stderr


@pytest.fixture(autouse=True)
def empty_outbox(request):
    """Tests watch the outbox, where a study that an earlier test abandoned keeps its results."""
    if "lab" in request.fixturenames:
        for left in request.getfixturevalue("lab").root.glob("outbox/*"):
            if left.is_dir():
                shutil.rmtree(left)


@pytest.fixture
def huge_pages():
    with HUGE_PAGES:
        yield


@pytest.fixture
def place(open_folder):
    """A short path that the server's user may enter."""
    folder = open_folder / f"place-{time.monotonic_ns()}"
    folder.mkdir()
    yield folder
    shutil.rmtree(folder)
