"""Parquet and Arrow."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import Period
from temporal_degradation.reading.date_numbers import month_of
from temporal_degradation.reading.lines import TOO_LONG
from temporal_degradation.reading.nested import field_of
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import BATCH_CHARACTERS, Part, Wanted, row_error
from temporal_degradation.reading.unpacking import File

if TYPE_CHECKING:
    import pyarrow as pa

_BATCH_ROWS = 2048
_ROW_BYTES = 4 * limits.ROW_CHARACTERS  # UTF-8 takes up to four for each


def _period_frequency(field: "pa.Field") -> str | None:
    """Of a pandas Period column. Arrow knows the type only once pandas has registered it."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return str(field.type.freq)
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    return None


def _is_class_label(schema: "pa.Schema", name: str) -> bool:
    """Hugging Face's type for classes, in which -1 stands for no label."""
    notes = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return field_of(notes, ["info", "features", name, "_type"]) == "ClassLabel"


def _written_periods(ordinals: list[int | None], frequency: str) -> list[str | None]:
    import pandas as pd

    # Before pandas 2.2 a year was "A", and the units of time were capitals.
    frequency = {"H": "h", "T": "min", "S": "s"}.get(frequency, frequency.replace("A-", "Y-"))
    written: dict[int | None, str] = {}
    for ordinal in {ordinal for ordinal in ordinals if ordinal is not None}:
        period = pd.Period(ordinal=ordinal, freq=frequency)
        first, last = period.asfreq("D", "start"), period.asfreq("D", "end")
        if last.ordinal - first.ordinal < 7:  # a week goes by its middle, as an ISO week does
            written[ordinal] = str(first + (last.ordinal - first.ordinal) // 2)
        else:
            written[ordinal] = str(Period(month_of(first).first, month_of(last).last))
    return list(map(written.get, ordinals))


def _values(
    path: str, row: int, batch: "pa.RecordBatch", header: list[str], index: int
) -> list[Any]:
    import pyarrow as pa

    if header[index] not in batch.schema.names:
        return []
    position = batch.schema.names.index(header[index])
    field, array = batch.schema.field(position), batch.column(position)
    if array.nbytes > _ROW_BYTES:
        for offset in range(len(array)):
            if array.slice(offset, 1).nbytes > _ROW_BYTES:
                raise row_error(path, row + offset, TOO_LONG)
    if frequency := _period_frequency(field):
        return _written_periods(getattr(array, "storage", array).to_pylist(), frequency)
    if pa.types.is_integer(field.type) and _is_class_label(batch.schema, field.name):
        return [None if code == -1 else code for code in array.to_pylist()]
    if pa.types.is_timestamp(field.type) or pa.types.is_date(field.type):
        array = array.cast(pa.string())  # a stray year need not be one that Python has
    return list(array.to_pylist(maps_as_pydicts="lossy" if array.type.num_fields else None))


def _parts(path: str, header: list[str], batches: Iterable["pa.RecordBatch"]) -> Iterator[Part]:
    yield Part([], header, lambda _: [])
    row = 1
    for whole in batches:
        step = _rows_at_once(whole.nbytes, len(whole))
        for start in range(0, len(whole), step):
            batch = whole.slice(start, step)
            column = partial(_values, path, row, batch, header)
            yield Part(range(row, row + len(batch)), header, column)
            row += len(batch)


def _rows_at_once(size: int, rows: int) -> int:
    return max(min(_BATCH_ROWS, BATCH_CHARACTERS * rows // max(size, 1)), 1)


@contextmanager
def _opened(file: File, seekable: bool) -> Iterator[IO[bytes]]:
    import pyarrow as pa

    with file.open() as stream, ExitStack() as stack:
        if seekable and not file.is_plain:  # to go back in a packed file is to unpack it again
            copyfileobj(stream, stream := stack.enter_context(TemporaryFile()))
        try:
            yield stream
        except MemoryError:
            raise StudyError(
                f"{file.name}: a piece of it does not fit in memory; {TOO_LONG}"
            ) from None
        except pa.ArrowException as error:
            raise StudyError(f"{file.name}: the file is cut off or damaged ({error}).") from None


def _parquet_batches(path: str, table: Any, names: list[str]) -> Iterator["pa.RecordBatch"]:
    for number in range(table.num_row_groups):
        group = table.metadata.row_group(number)
        chunks = [
            chunk
            for chunk in map(group.column, range(group.num_columns))
            if chunk.path_in_schema in names or chunk.path_in_schema.partition(".")[0] in names
        ]
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        # A row's size shows only once it is in memory, but no real text packs a hundredfold.
        packed = sum(chunk.total_compressed_size for chunk in chunks)
        if size > _ROW_BYTES * max(group.num_rows, 1) or size > max(4 * _ROW_BYTES, 100 * packed):
            raise StudyError(f"{path}: a part of it unpacks to {size:,} bytes, and {TOO_LONG}")
        yield from table.iter_batches(_rows_at_once(size, group.num_rows), [number], names)


def read_parquet(file: File, source: Source, wanted: Wanted) -> Iterator[Part]:
    import pyarrow.parquet as pq

    with _opened(file, seekable=True) as stream:
        # With a buffer, a huge row group is streamed and not loaded.
        table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        header = table.schema_arrow.names
        located = {header[place.positions[0]] for place in wanted.locate(header).values()}
        names = header if wanted.everything else sorted(located)
        yield from _parts(file.name, header, _parquet_batches(file.name, table, names))


def read_arrow(file: File, source: Source, wanted: Wanted) -> Iterator[Part]:
    """Hugging Face saves the stream format, and Feather is the file format."""
    from pyarrow import ipc

    with file.open() as stream:
        is_stream = stream.read(6) != b"ARROW1"
    with _opened(file, seekable=not is_stream) as stream:
        reader = ipc.open_stream(stream) if is_stream else ipc.open_file(stream)
        batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
        yield from _parts(file.name, reader.schema.names, batches)
