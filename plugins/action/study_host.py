"""See plugins/modules/study_host.py."""

from typing import ClassVar

from ansible_collections.benchlab.mysql.plugins.plugin_utils.package import require_package

require_package()

from benchlab.study.actions import host_warnings, preflight, probes, registration, running_servers
from benchlab.study.ansible.action import Action


class ActionModule(Action):
    states: ClassVar = {
        "checked": preflight.preflight,
        "registered": registration.register,
        "probed": probes.conclude,
        "needs": running_servers.needs,
        "surveyed": running_servers.refuse_changed,
        "warned": host_warnings.keep_warnings,
    }
