"""Reads what community.general's Redfish modules do not: an iDRAC's pending settings and its jobs."""

import json
from dataclasses import dataclass, field
from http.client import HTTPException
from urllib.error import HTTPError

from ansible.module_utils.urls import open_url

from benchlab.errors import LabError
from benchlab.host.lab import Json

SYSTEM = "/redfish/v1/Systems/System.Embedded.1"
MANAGER = "/redfish/v1/Managers/iDRAC.Embedded.1"
FINISHED = ("Completed", "CompletedWithErrors", "Failed")


class IdracError(LabError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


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

    def bios_jobs(self) -> dict[str, Json]:
        try:
            queue = self._get(f"{MANAGER}/Jobs?$expand=*($levels=1)")
        except IdracError as error:
            if error.status != 404:
                raise
            queue = self._get(f"{MANAGER}/Oem/Dell/Jobs?$expand=*($levels=1)")  # newer firmware
        return {job["Id"]: job for job in queue["Members"] if job.get("JobType") == "BIOSConfiguration"}

    def open_job(self) -> str | None:
        return next((name for name, job in self.bios_jobs().items() if job["JobState"] not in FINISHED), None)

    def _get(self, path: str) -> Json:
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
