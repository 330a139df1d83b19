"""benchlab plan"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from benchlab.cli.shared import MatrixArgument, SetOption, SmokeOption, out, warn
from benchlab.core.units import counted, rough_size, rough_time
from benchlab.plan import own_sql
from benchlab.plan.load import load_plan
from benchlab.plan.my_cnf.left_out import left_out
from benchlab.plan.variants import Plan
from benchlab.plan.warnings.warnings import warnings
from benchlab.report.formats.sections import printable
from benchlab.study.estimate import CostEstimate

_MOST_LISTED = 60


def plan(
    matrix: MatrixArgument,
    assignments: SetOption = None,
    smoke: SmokeOption = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check a matrix, and show its variants and the time and disk that it needs. No host is contacted."""
    planned = load_plan(matrix, assignments or [], smoke)
    estimate, rounds = CostEstimate(planned), planned.matrix.rounds
    round_seconds = sum(estimate.start_seconds(variant) for variant in planned.variants)
    if as_json:
        figures = {
            "name": planned.matrix.name,
            "variants": len(planned.variants),
            "cells": len(planned.cells),
            "starts": len(planned.variants) * rounds.max,
            "rounds": rounds.model_dump(),
            "baseline": planned.baseline,
            "seconds": round(estimate.load_seconds + round_seconds * rounds.max),
            "disk_bytes": estimate.data_bytes + estimate.build_bytes,
            "variant_axes": [variant.labels for variant in planned.variants],
            "workloads": planned.workloads,
            "threads": [int(threads) for threads in planned.values("threads")],
            "rates": [int(rate) if rate.isdecimal() else rate for rate in planned.values("rate")]
            or [planned.matrix.client.rate],
            "objective": planned.matrix.objective.model_dump(),
            "load_host": planned.matrix.client.host,
            "own_sql": own_sql.descriptions(planned),
            "my_cnf": [asdict(file) for file in left_out(planned)],
            "warnings": warnings(planned),
        }
        print(json.dumps(figures, indent=1))
        return
    _describe(planned)
    spans = " to ".join(
        dict.fromkeys(rough_time(round_seconds * count) for count in (rounds.min, rounds.max))
    )
    guess = " (a guess, since the matrix sets `events` and no duration)" if planned.matrix.events else ""
    loading = rough_time(estimate.load_seconds)
    out.print(f"Time:      about {spans} on one host{guess}, and {loading} to load the data")
    out.print(
        f"Disk:      about {rough_size(estimate.data_bytes)} for data and snapshots, "
        f"and {rough_size(estimate.build_bytes)} for builds"
    )
    for text in warnings(planned):
        warn(text)


def _describe(planned: Plan) -> None:
    rounds, variants = planned.matrix.rounds, planned.variants
    count = f"{rounds.min} to {rounds.max}" if rounds.min < rounds.max else rounds.max
    out.print(
        f"{planned.matrix.name}{' (smoke test)' if planned.matrix.smoke else ''}: "
        f"{counted(len(variants), 'variant')}, {counted(len(planned.cells), 'cell')}, "
        f"{count} round{'s' * (rounds.max > 1)}, {counted(len(variants) * rounds.max, 'start')}",
        style="bold",
    )
    for variant in variants[:_MOST_LISTED]:
        out.print(f"  {planned.title(variant)}")
    if len(variants) > _MOST_LISTED:
        out.print(f"  and {len(variants) - _MOST_LISTED:,} more; --json lists them all")
    out.print(f"Workloads: {', '.join(planned.workloads)}")
    out.print(f"Threads:   {', '.join(planned.values('threads'))}")
    if rates := planned.values("rate"):
        out.print(f"Rates:     {', '.join('as fast as possible' if rate == '0' else rate for rate in rates)}")
    if load_host := planned.matrix.client.host:
        out.print(f"Load host: {printable(load_host)}")
    out.print(
        "Baseline:  " + (" ".join(f"{axis}={value}" for axis, value in planned.baseline.items()) or "none")
    )
    for name, sentences in own_sql.descriptions(planned).items():
        out.print(f"Workload:  {name}")
        for sentence in sentences:
            out.print(f"  {printable(sentence)}")
    for file in left_out(planned):
        out.print(f"my.cnf:    {printable(file.title)}")
        for sentence in file.sentences:
            out.print(f"  {printable(sentence)}")
