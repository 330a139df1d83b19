import sys

import pytest

from benchlab.cli.main import main


@pytest.fixture(autouse=True)
def no_user_of_our_own(monkeypatch):
    """Run as root, the lab hands its folders to a user that these tests must not have to add."""
    for module in ("lab", "lab_root"):
        monkeypatch.setattr(f"benchlab.host.{module}.SYSTEM_USER", "nobody")


@pytest.fixture
def benchlab(tmp_path, monkeypatch, capsys):
    """Runs a command in a scratch folder, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["benchlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run
