"""A matrix may grow into a results folder, but never change what its results mean."""

from benchlab.errors import BadInputError
from benchlab.plan import meaning
from benchlab.plan.variants import Plan, cell_key
from benchlab.results.folder import ResultsFolder
from benchlab.results.reader import measured_cells

_MOST_SHOWN = 12


def refuse_changed_meaning(plan: Plan, folder: ResultsFolder) -> None:
    folder.refuse_if_foreign()
    stored = folder.matrix()
    if stored is None and (folder.path / "imported").exists():
        raise BadInputError(f"{folder.path} holds imported logs; choose another folder with --out")
    if stored and stored.smoke != plan.matrix.smoke:
        kind = "a smoke test" if stored.smoke else "a real study"
        raise BadInputError(
            f"{folder.path} holds {kind}, and the two never mix; choose another folder with --out"
        )
    differences = _differences(plan, folder)
    if differences:
        lines = "".join(f"\n  {line}" for line in differences[:_MOST_SHOWN])
        raise BadInputError(
            f"this matrix would change the meaning of the results in {folder.path}:{lines}\n"
            "Undo the change, or choose another folder with --out"
        )


def _differences(plan: Plan, folder: ResultsFolder) -> list[str]:
    matrix = plan.matrix
    variants = {cell_key(variant.axes): variant for variant in plan.variants}
    differences: dict[str, None] = {}
    measured: dict[str, dict[str, None]] = {}
    kept = False
    for job, cells in measured_cells(folder):
        variant = variants.get(cell_key(job["axes"]))
        kept = kept or variant is not None
        pairs = [
            (cell["meaning"], meaning.of_workload(matrix, cell["axes"]["workload"]))
            for cell in cells
            if cell["axes"]["workload"] in plan.workloads
        ]
        if variant:
            pairs.append((job["meaning"], meaning.of_variant(matrix, variant)))
        for old, new in pairs:
            for key in sorted({*old, *new}):
                if old.get(key) != new.get(key):
                    differences[f"{key}: was {old.get(key, 'unset')}, now {new.get(key, 'unset')}"] = None
        for axis, value in job["axes"].items():
            measured.setdefault(axis, {})[value] = None
    if measured and not kept:
        return _replaced_axes(plan, measured) or ["none of the variants measured there is in the matrix"]
    return list(differences)


def _replaced_axes(plan: Plan, measured: dict[str, dict[str, None]]) -> list[str]:
    """With no variant in common, the folder would hold two studies that cannot be compared."""
    axes = dict.fromkeys([*measured, *(axis for variant in plan.variants for axis in variant.axes)])
    return [
        f"axes.{axis}: was {', '.join(measured.get(axis, ['unset']))}, "
        f"now {', '.join(plan.values(axis)) or 'unset'}"
        for axis in axes
        if set(measured.get(axis, ())).isdisjoint(plan.values(axis))
    ]
