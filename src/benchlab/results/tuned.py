"""tune.json, which makes the folder of a tuning stand for the study that confirmed it."""

from pathlib import Path
from typing import TypedDict

from benchlab.core.errors import BadInputError
from benchlab.core.json_files import write_json
from benchlab.core.masking import masked
from benchlab.results.raw_files import DamagedFileError, load

FILE = "tune.json"


class TunedSetting(TypedDict):
    baseline: str
    tuned: str


class Share(TypedDict):
    """Of one change. Its ratio is that of the tuned server over the same without this change."""

    settings: list[str]
    share: float | None
    ratio: float | None
    low: float | None
    high: float | None
    needed: str  # what goes wrong without it, if anything


class TuneFile(TypedDict):
    study: str  # its path from this file's folder
    metric: str
    answer: str
    changes: dict[str, TunedSetting]
    shares: list[Share]
    warnings: list[str]


def read_tuned(folder: Path) -> TuneFile | None:
    if not (file := folder / FILE).is_file():
        return None
    try:
        tuned = load(TuneFile, file)
        if lacking := TuneFile.__required_keys__ - tuned.keys():
            raise DamagedFileError(file, f"it lacks {min(lacking)}")
    except DamagedFileError as error:
        raise BadInputError(f"{error}. The same `benchlab tune` writes it again") from error
    return tuned


def store_tuned(folder: Path, tuned: TuneFile) -> None:
    write_json(folder / FILE, masked(tuned))
