"""The layout of Luu et al. (arXiv:2111.07408): a JSON-lines file for each period and split."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.lines import read_lines
from temporal_degradation.reading.records import read_dated, wanted_columns
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch
from temporal_degradation.reading.unpacking import File

REPOSITORY = "https://github.com/Kel-Lu/time-waits-for-no-one"


def _split(path: str) -> str | None:
    folders = Path(path).parts[:-1]
    if folders[-2:] in (("train", "indivs"), ("train", "indiv")):
        return "train"
    if folders[-1:] in (("train",), ("dev",), ("test",)):
        return folders[-1]
    # Other folders under train/ mix periods.
    in_name = {"train", "dev", "test"} & set(Path(path).name.split("."))
    return in_name.pop() if len(in_name) == 1 and folders[-2:-1] != ("train",) else None


def luu_files(paths: Iterable[str]) -> list[str]:
    return [p for p in paths if p.removesuffix(".gz").endswith(".forlabels.scores") and _split(p)]


def read_luu(
    paths: list[str],
    source: DatedSource,
    target: tuple[str, ...],
    how_to_get: str,
    required: Collection[str] = ("text", "target"),
) -> Iterator[Batch]:
    headers = {"text": ("text",), "target": target, "date": ("year",), "id": ("id",)}
    wanted = wanted_columns(source, headers, set(required) - {"text"})
    for path in paths:
        if next(read_lines(File(path), source.encoding), "").startswith("version https://git-lfs"):
            raise StudyError(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull`.")
        for batch in read_dated([path], source, wanted):
            if "text" in required and not any(batch.columns.get("text", [])):
                raise StudyError(f"{path}: the rows have no text. {how_to_get}")
            batch.columns.setdefault("split", [str(_split(path))] * len(batch.rows))
            yield batch
