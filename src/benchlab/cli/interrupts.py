"""What a command does and says after Ctrl-C."""

import shlex
import signal
import sys
from collections.abc import Mapping

from benchlab.cli.progress import Display
from benchlab.cli.shared import err
from benchlab.study.playbook import Ansible

INTERRUPTED = 130


def this_command() -> str:
    return shlex.join(["benchlab", *sys.argv[1:]])


def stop_after_interrupt(ansible: Ansible, playbook: str, variables: Mapping[str, object]) -> bool:
    """Runs the playbook that frees the hosts. If that does not get through, says how things stand."""
    try:
        err.print("Stopping the work on the host. Press Ctrl-C again to leave without waiting.")
        if Display().play(ansible, playbook, variables):
            return True
        cause = "The host could not be stopped."
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        cause = "Left without waiting for the host to stop."
    inventories = [word for each in ansible.inventories for word in ("-i", each)]
    rest = ["--", *ansible.arguments] if ansible.arguments else []
    err.print(
        f"{cause} It may still be locked and finishing the step under way, and it keeps any results that "
        f"were not fetched. To end that work and free the host, run:\n"
        f"  {shlex.join(['benchlab', 'stop', *inventories, *rest])}"
    )
    return False
