"""Reads an iDRAC. community.general's Redfish modules do not give pending settings, jobs or resets."""

import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError

from ansible.module_utils.urls import open_url

from benchlab.core.errors import BadInputError, LabError

SYSTEM = "/redfish/v1/Systems/System.Embedded.1"
MANAGER = "/redfish/v1/Managers/iDRAC.Embedded.1"
FINISHED = ("Completed", "CompletedWithErrors", "Failed")
# Newer firmware has moved the queue. Older firmware refuses $expand, or ignores it and gives links.
_JOB_QUEUES = [
    f"{MANAGER}/{queue}{query}"
    for queue in ("Jobs", "Oem/Dell/Jobs")
    for query in ("?$expand=*($levels=1)", "")
]
_NOT_SUPPORTED = (400, 404, 405, 501)
_ADDRESS = re.compile(r"\s*(?:https://)?([\w.:\[\]-]+)/?\s*")

# BIOS settings, by Dell's names.
Attributes = dict[str, object]
# Runs a module of community.general with these arguments, and raises LabError if it fails.
RunModule = Callable[[str, dict[str, object]], None]


class BiosJob(NamedTuple):
    state: str
    message: str | None


def polls(timeout: float, poll: float) -> Iterator[None]:
    deadline = time.monotonic() + timeout
    yield
    while time.monotonic() < deadline:
        time.sleep(poll)
        yield


class IdracError(LabError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        """An iDRAC is often busy or silent while its host boots."""
        return self.status is None or self.status >= 500


@dataclass(frozen=True)
class Idrac:
    address: str
    password: str = field(repr=False)
    username: str = "root"
    validate_certs: bool = True
    ca_path: str | None = None

    def __post_init__(self) -> None:
        """Checks the login before anything is sent, since a few failed logins lock an iDRAC."""
        if not _ADDRESS.fullmatch(self.address):
            # Not quoted, since it may hold a password.
            raise BadInputError(
                "dell_bios_address must be the iDRAC's name or address, with an optional :port"
            )
        if not self.password:
            raise BadInputError("dell_bios_password is empty. If it is read from the environment, export it.")

    @property
    def baseuri(self) -> str:
        return _ADDRESS.sub(r"\1", self.address)

    def command(self, name: str) -> dict[str, object]:
        """The arguments of a Redfish module. They hold the password."""
        return {
            "baseuri": self.baseuri,
            "username": self.username,
            "password": self.password,
            "validate_certs": self.validate_certs,
            "ca_path": self.ca_path,
            "category": "Systems",
            "command": name,
        }

    def attributes(self) -> Attributes:
        if found := self._get(f"{SYSTEM}/Bios").get("Attributes"):
            return dict(found)
        raise IdracError(f"The iDRAC at {self.baseuri} did not give its BIOS settings. Try again shortly.")

    def pending(self, current: Attributes) -> Attributes:
        """What the next BIOS job would change."""
        staged = self._get(f"{SYSTEM}/Bios/Settings").get("Attributes", {})
        return {name: value for name, value in staged.items() if value != current.get(name)}

    def is_off(self) -> bool:
        return bool(self._get(SYSTEM)["PowerState"] == "Off")

    def firmware(self) -> str:
        return str(self._get(MANAGER)["FirmwareVersion"])

    def reset_types(self) -> list[str]:
        """From where redfish_command takes them: the action's own page, or else the list beside it."""
        action = self._get(SYSTEM).get("Actions", {}).get("#ComputerSystem.Reset", {})
        page = self._get(action["@Redfish.ActionInfo"]) if "@Redfish.ActionInfo" in action else {}
        for parameter in page.get("Parameters", ()):
            if parameter.get("Name") == "ResetType":
                return list(parameter.get("AllowableValues", ()))
        return list(action.get("ResetType@Redfish.AllowableValues", ()))

    def bios_jobs(self, only: str = "") -> dict[str, BiosJob]:
        """By id. `only` spares an iDRAC that gives links from being asked for every other job."""
        page = self._job_queue()
        members = list(page["Members"])
        while following := page.get("Members@odata.nextLink"):
            page = self._get(following)
            members += page["Members"]
        jobs = [
            member if "JobState" in member else self._get(member["@odata.id"])
            for member in members
            if "JobState" in member or member["@odata.id"].endswith(only)
        ]
        return {
            job["Id"]: BiosJob(job["JobState"], job.get("Message"))
            for job in jobs
            if job.get("JobType") == "BIOSConfiguration"
        }

    def _job_queue(self) -> dict[str, Any]:
        for path in _JOB_QUEUES[:-1]:
            try:
                return self._get(path)
            except IdracError as error:
                if error.status not in _NOT_SUPPORTED:
                    raise
        return self._get(_JOB_QUEUES[-1])

    def open_job(self) -> str | None:
        return next((name for name, job in self.bios_jobs().items() if job.state not in FINISHED), None)

    def _get(self, path: str) -> dict[str, Any]:
        # Links come from the iDRAC, and the password goes with each request.
        if not path.startswith("/"):
            raise LabError(
                f"The iDRAC at {self.baseuri} gave a link that is not one of its own paths: {path}"
            )
        try:
            with open_url(
                f"https://{self.baseuri}{path}",
                url_username=self.username,
                url_password=self.password,
                force_basic_auth=True,
                validate_certs=self.validate_certs,
                ca_path=self.ca_path,
                timeout=60,
            ) as reply:
                return dict(json.load(reply))
        except (OSError, HTTPException, ValueError) as error:
            status = error.code if isinstance(error, HTTPError) else None
            raise IdracError(f"The iDRAC at {self.baseuri} did not give {path}: {error}", status) from error
