"""Turns a table of functions into an Ansible module."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from ..core.outcome import Outcome
from ..core.plain_errors import plain
from . import callers
from .lab import HostError, Json, Lab

Verb = Callable[..., Json]

# As plugins/doc_fragments/lab.py documents them.
LAB_OPTIONS = {"root": {"type": "str", "default": ""}, "caller": {"type": "str", "default": ""}}


def run_module(module: Any, act: Callable[[Lab], Outcome[Any]]) -> None:
    """Ends an AnsibleModule with the outcome of `act`, which must honour `lab.check_mode`."""
    # The server's user must be able to read what the SSH user installs.
    os.umask(0o022)
    try:
        lab = Lab(module.params.get("root", ""), module.check_mode, module.params.get("caller", ""))
        with callers.calling(lab):
            result = act(lab).for_ansible(module._diff)
    except (HostError, OSError) as error:
        module.fail_json(msg=plain(error))
    else:
        for warning in result["warning_messages"]:
            module.warn(warning)
        module.exit_json(**{"root": str(lab.root), **result})


def serve(ansible_module: Any, verbs: Mapping[str, Verb]) -> None:
    """Call `verbs[do](lab, **given)`.

    A verb returns `changed`, and must honour `lab.check_mode`. Its `notices` are shown as warnings.
    """
    module = ansible_module(
        argument_spec={
            "do": {"type": "str", "required": True, "choices": sorted(verbs)},
            "root": {"type": "str", "required": True},
            "given": {"type": "json", "default": "{}"},
            "caller": {"type": "str", "default": ""},
        },
        supports_check_mode=True,
    )
    # The server's user must be able to read what the SSH user installs.
    os.umask(0o022)
    try:
        lab = Lab(module.params["root"], module.check_mode, module.params["caller"])
        with callers.calling(lab):
            result = verbs[module.params["do"]](lab, **json.loads(module.params["given"]))
    except (HostError, OSError) as error:
        module.fail_json(msg=plain(error))
    else:
        for notice in result.get("notices", ()):
            module.warn(plain(notice))
        module.exit_json(**{"root": str(lab.root), **result})
