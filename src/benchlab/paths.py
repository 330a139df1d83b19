"""Where the lab's own files are on the control node."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# Holds ansible.cfg, playbooks, roles, templates and matrices: inside a wheel, or the checkout.
LAB = _PACKAGE / "lab" if (_PACKAGE / "lab").is_dir() else _PACKAGE.parent.parent


def cache_folder() -> Path:
    """Downloads and Ansible's logs."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "benchlab"
