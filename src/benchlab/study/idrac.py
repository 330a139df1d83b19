"""Reads what community.general's Redfish modules do not: an iDRAC's pending settings, jobs and resets."""

import json
from dataclasses import dataclass, field
from http.client import HTTPException
from urllib.error import HTTPError

from ansible.module_utils.urls import open_url

from benchlab.core.errors import LabError
from benchlab.host.lab import Json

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
    """Its fields are the Redfish modules' connection options."""

    baseuri: str
    username: str
    password: str = field(repr=False)
    validate_certs: bool
    ca_path: str | None

    def attributes(self) -> Json:
        return dict(self._get(f"{SYSTEM}/Bios")["Attributes"])

    def pending(self, current: Json) -> Json:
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

    def bios_jobs(self, only: str = "") -> dict[str, Json]:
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
        return {job["Id"]: job for job in jobs if job.get("JobType") == "BIOSConfiguration"}

    def _job_queue(self) -> Json:
        for path in _JOB_QUEUES[:-1]:
            try:
                return self._get(path)
            except IdracError as error:
                if error.status not in _NOT_SUPPORTED:
                    raise
        return self._get(_JOB_QUEUES[-1])

    def open_job(self) -> str | None:
        return next((name for name, job in self.bios_jobs().items() if job["JobState"] not in FINISHED), None)

    def _get(self, path: str) -> Json:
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
