"""Other Pythons than the one that runs the tests, from conda-forge, kept in the user's cache."""

import asyncio
import shutil
import subprocess
import tomllib

import rattler
from filelock import FileLock
from packaging.requirements import Requirement
from packaging.version import Version

from benchlab.core.names import digest
from benchlab.core.paths import cache_folder
from tests.support.playbook import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
[_ANSIBLE] = [each for each in map(Requirement, PROJECT["dependencies"]) if each.name == "ansible"]
ANSIBLE_BOUNDS = {bound.operator: Version(bound.version) for bound in _ANSIBLE.specifier}
# The ansible package takes any later patch of ansible-core too.
OLDEST_CORE = "2.19.1"
# EL9's. Those of Ubuntu 22.04, the next oldest system, are no older.
OLDEST_HOST_LIBRARIES = ["PyMySQL==0.10.1", "psutil==5.8.0", "pyelftools==0.27"]


def python_with(version, requirements, pins=""):
    """The path of an interpreter that has `requirements`, at the versions in `pins`."""
    prefix = cache_folder() / "test-pythons" / f"{version}-{digest([requirements, pins])}"
    python, finished = prefix / "bin/python", prefix / "finished"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not finished.exists():
            if prefix.exists():
                shutil.rmtree(prefix)
            asyncio.run(_install(prefix, version))
            (prefix / "pins.txt").write_text(pins)
            pip = [python, "-I", "-m", "pip", "install", "--no-compile", "--constraint", prefix / "pins.txt"]
            done = subprocess.run([*pip, *requirements], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            finished.touch()
    return python


async def _install(prefix, version):
    cache = cache_folder() / "conda"
    records = await rattler.solve(
        ["conda-forge"],
        [f"python {version}.*", "pip"],
        rattler.Gateway(cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache / "packages", show_progress=False)


def oldest_host():
    return python_with("3.9", OLDEST_HOST_LIBRARIES)


def control_node(age):
    """An interpreter with the lab's dependencies, and the "oldest" or the "newest" Ansible allowed."""
    pins = (CHECKOUT / "requirements-dev.txt").read_text().splitlines()
    if age == "newest":
        return python_with("3.13", PROJECT["dependencies"], "\n".join(pins))
    pins = [pin for pin in pins if not pin.startswith("ansible")]
    pins += [f"ansible=={ANSIBLE_BOUNDS['>=']}", f"ansible-core=={OLDEST_CORE}"]
    return python_with(
        PROJECT["requires-python"].removeprefix(">="), PROJECT["dependencies"], "\n".join(pins)
    )
