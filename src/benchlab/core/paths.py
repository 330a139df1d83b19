"""Where the lab's own files are on the control node."""

import os
from pathlib import Path

# Holds ansible_collections/benchlab/mysql: site-packages, or the checkout's src, where its folders are links.
COLLECTIONS = Path(__file__).resolve().parents[2]

# The collection's own folder, with ansible.cfg, playbooks, roles, templates and matrices.
LAB = (COLLECTIONS / "ansible_collections/benchlab/mysql/roles").resolve().parent


def cache_folder() -> Path:
    """Downloads and Ansible's logs."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "benchlab"
