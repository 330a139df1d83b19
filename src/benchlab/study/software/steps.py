"""The steps of the benchlab_software action."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib import import_module

from benchlab.catalog import boost, vendors
from benchlab.core.errors import LabError
from benchlab.host.install.artifact import Artifact
from benchlab.host.lab import Json
from benchlab.matrix.schema import Matrix
from benchlab.study.software import cache, download
from benchlab.study.software.artifacts import Target, allocator_piece, build_piece, sysbench_piece


def plan(kind: str, study: Json, sysbench: Json, **target: object) -> Json:
    """The pieces of one kind that a study needs on a host."""
    host = Target(**target)  # type: ignore[arg-type]
    if kind == "sysbench":
        with _blaming("sysbench"):
            return {"pieces": [asdict(sysbench_piece(**sysbench, profile=study["profile"], target=host))]}
    matrix = Matrix.model_validate_json(study["matrix"])
    pieces = []
    for name in study[f"{kind}s"]:
        with _blaming(f"{kind} {name}"):
            if kind == "build":
                pieces.append(build_piece(name, matrix.builds[name], study["profile"], host))
            else:
                pieces.append(allocator_piece(name, matrix.allocator(name), host))
    return {"pieces": [asdict(piece) for piece in pieces]}


def fetch(piece: Json) -> Json:
    """The piece's archive on the control node, checked."""
    recipe = dict(piece["fetch"])
    # On demand, since py-rattler is slow to load and most runs fetch nothing.
    maker = import_module(f"{__package__}.{recipe.pop('how')}")
    with _blaming(Artifact(**piece).label):
        return {"archive": str(cache.cached(piece["fetch"], lambda archive: maker.make(archive, **recipe)))}


def fetch_boost(piece: Json, version: str, mirror: str, sums: dict[str, str]) -> Json:
    """The Boost that the piece's source asks for, on the control node, checked."""
    with _blaming(f"{Artifact(**piece).label} needs Boost {version}"):
        sha256 = {**boost.SHA256, **sums}.get(version, "").lower()
        if not sha256:
            raise LabError(
                "its checksum is not known; add it to benchlab_boost_sums, "
                "or name a copy on the host as WITH_BOOST under `cmake`"
            )
        addresses = [vendors.mirrored(boost.address(version), mirror)]
        authority = "benchlab_boost_sums" if version in sums else "benchlab's table of Boost releases"
        archive = cache.cached(
            sha256, lambda path: download.make(path, addresses, sha256, authority=authority)
        )
    return {"archive": str(archive)}


def give_up(piece: Json, cause: str) -> Json:
    """Fail. A download that the matrix does not pin may be the cause, so the next run fetches it afresh."""
    recipe = piece["fetch"]
    if recipe and recipe["how"] == "download" and not recipe["sha256"]:
        cache.archive_path(recipe).unlink(missing_ok=True)
    raise LabError(cause)


@contextmanager
def _blaming(label: str) -> Iterator[None]:
    try:
        yield
    except (LabError, OSError) as error:
        raise LabError(f"{label}: {error}") from None


STEPS: dict[str, Callable[..., Json]] = {
    "plan": plan,
    "fetch": fetch,
    "fetch_boost": fetch_boost,
    "give_up": give_up,
}
