import pytest


@pytest.fixture(autouse=True)
def no_user_of_our_own(monkeypatch):
    """Run as root, the lab hands its folders to a user that these tests must not have to add."""
    for module in ("lab", "lab_root"):
        monkeypatch.setattr(f"benchlab.host.{module}.SYSTEM_USER", "nobody")
