"""Parquet."""

from collections.abc import Iterator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import (
    Batch,
    Wanted,
    typed_batch,
)


def _read_parquet(path: str, source: Source, wanted: Wanted) -> Iterator[Batch]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    row = 1
    try:
        # With a buffer, a huge row group is streamed and not loaded.
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            header = file.schema_arrow.names
            names = {role: header[i] for role, i in wanted.positions(path, header).items()}
            for part in file.iter_batches(2048, columns=list(set(names.values()))):
                columns = {role: part[name].to_pylist() for role, name in names.items()}
                yield typed_batch(path, range(row, row + len(part)), columns)
                row += len(part)
    except (pa.ArrowException, OSError) as error:
        raise StudyError(f"{path}: the Parquet file is cut off or damaged ({error}).") from None
