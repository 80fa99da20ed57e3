"""Handles on partitioned rows: small enough to send to a worker, which loads them once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.memo import remembered

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Texts:
    """Rows without their targets: all that a model sees of a test set or a corpus."""

    path: str
    digest: str
    rows: int
    column: str | None = None  # marks this sample's rows, in a file that holds several

    def ids(self) -> list[str]:
        return list(load(self)["id"].to_pylist())

    def texts(self) -> list[str]:
        return list(load(self)["text"].to_pylist())


@dataclass(frozen=True)
class Examples(Texts):
    def targets(self) -> list[str]:
        return list(load(self)["target"].to_pylist())


def read_parquet(path: str, columns: list[str] | None = None) -> "pa.Table":
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)


def read_sample(sample: Texts, columns: list[str] | None = None) -> "pa.Table":
    try:
        table = read_parquet(sample.path, columns and [*columns, "position"])
    except FileNotFoundError:
        raise StudyError(f"{sample.path} was deleted during the run. Run again.") from None
    if sample.column:
        table = table.filter(table[sample.column])
    return table.sort_by("position")


@remembered(size=lambda table: table.nbytes)
def load(sample: Texts) -> "pa.Table":
    return read_sample(sample)
