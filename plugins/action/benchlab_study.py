"""A study's decisions, made on the control node."""

from typing import ClassVar

from benchlab.study import holders, host_warnings, opening, preflight, registration, rescue, rounds, servers
from benchlab.study.action import ControlAction


def close(study: dict, hosts: list) -> dict:
    from benchlab.report.html import write_report
    from benchlab.results.reader import read_study

    folder = opening.folder_of(study)
    if (results := read_study(folder.path)).measurements:
        write_report(results, folder.report_file)
    return opening.close_study(study, hosts)


class ActionModule(ControlAction):
    steps: ClassVar = {
        "open": opening.open_study,
        "preflight": preflight.preflight,
        "ended_run": holders.ended_run,
        "loads": servers.loads,
        "first_variant": servers.first_variant,
        "how_to_connect": servers.how_to_connect,
        "enrol": registration.enrol,
        "keep_warnings": host_warnings.keep_warnings,
        "round": rounds.round_starts,
        "job": rounds.start_job,
        "file": rounds.file_results,
        "close": close,
        "destination": rescue.destination,
        "file_pending": rescue.file_pending,
    }
