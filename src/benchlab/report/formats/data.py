"""A comparison or a study as JSON. What is unknown is null or absent, never 0."""

from collections.abc import Iterable
from dataclasses import asdict

from benchlab.report.answer.answer import answer
from benchlab.report.tables import limits, migration_tables, work_tables
from benchlab.report.tables.measurement_tables import numa_nodes
from benchlab.stats.cells import Cell, key_of
from benchlab.stats.compare import Comparisons
from benchlab.stats.statements import has_statements
from benchlab.stats.verdicts import Comparison

_NO_FIGURE = ("latency_percentile", "latency_percentile_ms")  # their meaning varies from run to run


def _comparison(row: Comparison) -> dict[str, object]:
    low, high = row.bounds or (None, None)
    return {
        "cell": dict(row.cell),
        "baseline": dict(row.baseline),
        "metric": row.metric.name,
        "ratio": row.ratio,
        "low": low,
        "high": high,
        "verdict": row.verdict.value,
        "reason": row.reason,
        "rounds": row.estimate.rounds if row.estimate else 0,
        "paired": bool(row.estimate and row.estimate.paired),
        "rounds_needed": row.rounds_needed,
        "loss_ruled_out": row.loss_ruled_out,
    }


def _others(tables: Iterable[list[Comparison]], judged: list[Comparison]) -> list[Comparison]:
    shown = {(row.metric, key_of(row.cell)) for row in judged}
    return [
        row for rows in tables for row in rows if row.estimate and (row.metric, key_of(row.cell)) not in shown
    ]


def comparison_data(outcome: Comparisons) -> dict[str, object]:
    cells, variants = outcome.judged_cells, outcome.judged_variants
    return {
        "warnings": outcome.warnings,
        "answer": answer(outcome),
        "threshold": outcome.threshold,
        "comparisons": [_comparison(row) for row in cells + _others(outcome.by_cell.values(), cells)],
        "overall": [_comparison(row) for row in variants],
        "overall_costs": [_comparison(row) for row in _others(outcome.by_variant.values(), variants)],
        "objective": outcome.objective.model_dump(),
        "limits": limits.data(outcome),
        "answers": work_tables.answers_data(outcome),
        "migrations": migration_tables.data(outcome),
        "variables": [asdict(changes) for changes in outcome.variable_changes()],
        "problems": [problem for study in outcome.studies for problem in study.problems],
    }


def _cell(cell: Cell, has_nodes: bool) -> dict[str, object]:
    metrics = dict.fromkeys(name for m in cell.ok for name in m.metrics if name not in _NO_FIGURE)
    return {
        "cell": dict(cell.axes),
        "means": {name: cell.typical(name) for name in metrics},
        "measurements": [
            {
                "host": m.host,
                "round": m.round,
                "status": m.status.value,
                "reason": m.reason,
                "proven": m.proven,
                "metrics": dict(m.metrics),
                "notes": dict(m.notes),
                "doubts": [warning.text for warning in m.warnings],
                "earlier_writes": m.earlier_writes,
                **({"memory_by_node": dict(m.memory_by_node)} if has_nodes and m.memory_by_node else {}),
                **({"statements": m.details.statements()} if has_statements(cell) else {}),
            }
            for m in cell.measurements
        ],
    }


def study_data(outcome: Comparisons) -> dict[str, object]:
    study, has_nodes = outcome.studies[0], bool(numa_nodes(outcome))
    return {
        "name": study.name,
        "smoke": study.smoke,
        **comparison_data(outcome),
        **({"tuned": study.tuned} if study.tuned else {}),
        "cells": [_cell(cell, has_nodes) for cell in outcome.cells],
        "hosts": {host: dict(facts) for host, facts in study.facts.items()},
    }
