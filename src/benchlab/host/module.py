"""What every module of the lab shares."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any

from ..core.errors import plain
from ..core.outcome import Outcome
from .lab import HostError, Lab
from .locking import callers

# As plugins/doc_fragments/lab.py documents them.
LAB_OPTIONS = {"root": {"type": "str", "default": ""}, "caller": {"type": "str", "default": ""}}
# As the lookup server_passwords gives them.
PASSWORDS_OPTION = {"passwords": {"type": "str", "default": "", "no_log": True}}


def run_module(module: Any, act: Callable[[Lab], Outcome[Any]]) -> None:
    """Ends an AnsibleModule with the outcome of `act`, which must honour `lab.check_mode`."""
    # The server's user must be able to read what the SSH user installs.
    os.umask(0o022)
    try:
        lab = Lab(module.params.get("root", ""), module.check_mode, module.params.get("caller", ""))
        lab.passwords = json.loads(bytes.fromhex(module.params.get("passwords", "")) or "{}")
        with callers.calling(lab):
            result = act(lab).for_ansible(module._diff)
    except (HostError, OSError) as error:
        module.fail_json(msg=plain(error))
    else:
        for warning in result["warning_messages"]:
            module.warn(warning)
        module.exit_json(**{"root": str(lab.root), **result})
