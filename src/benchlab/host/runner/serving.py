"""Leaves one variant running, for `benchlab up`."""

from __future__ import annotations

from ...core.json_files import read_json, write_json
from .. import lock, processes
from ..lab import HostError, Json, Lab
from ..proof.checks import checks, mismatches
from . import evidence
from .data import Data
from .failures import HaltError
from .server import Server
from .start import FAILURES, bring_up
from .sysbench import Sysbench


def serve(lab: Lab, job: Json) -> Json:
    data, serving = Data(lab, job["dataset"]["key"]), lab.state / "serving.json"
    server = Server(lab, job["server"], lab.root / "error.log")
    unchanged = server.is_running and read_json(serving) == job["server"]
    if unchanged or lab.check_mode:
        return {"changed": not unchanged}
    if data.problem:
        raise HostError(data.problem)
    with processes.work_lock(lab), processes.working(lab):
        lock.require(lab, job["lease"])
        processes.end_children(lab)
        try:
            bring_up(server, data, job)
            schema = job["dataset"]["schemas"][0]["name"]
            cipher = Sysbench(lab, job["client"]).log_in(schema)
            problems = mismatches(checks(job, evidence.observe(server, job, schema, cipher)))
        except (HaltError, *FAILURES) as error:
            problems = str(error)
        if problems:
            server.kill()
            raise HostError(problems)
        write_json(serving, job["server"])
    return {"changed": True}
