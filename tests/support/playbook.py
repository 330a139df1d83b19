"""Runs the real ansible-playbook with the lab's configuration."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def run_playbook(*arguments, env=None):
    """The finished process, with both of its streams in `stdout`."""
    return subprocess.run(
        [Path(sys.executable).with_name("ansible-playbook"), *arguments],
        env={**os.environ, "ANSIBLE_CONFIG": str(CHECKOUT / "ansible.cfg"), **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
