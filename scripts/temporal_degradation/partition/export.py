"""Write chosen rows of a catalogue to Parquet files, in one pass and in bounded memory."""

import resource
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from temporal_degradation.partition.catalogue import Catalogue

BUFFER_BYTES = 128_000_000


@dataclass
class _File:
    rows: np.ndarray  # ascending
    columns: dict[str, pa.Array]
    buffer: list[pa.RecordBatch] = field(default_factory=list)
    writer: pq.ParquetWriter | None = None


def _unique_ids(catalogue: Catalogue, rows: np.ndarray) -> list[str]:
    """A row without an id gets its text's hash, and a repeated id gets a number."""
    given = catalogue.ids.take(rows).to_pylist()
    ids = [i or f"{key:016x}" for i, key in zip(given, catalogue.key[rows].tolist(), strict=True)]
    taken, seen = set(ids), Counter[str]()
    if len(taken) < len(ids):
        for position, name in enumerate(ids):
            seen[name] += 1
            if seen[name] > 1:
                while f"{name}#{seen[name]}" in taken:
                    seen[name] += 1
                ids[position] = f"{name}#{seen[name]}"
    return ids


def _plan(catalogue: Catalogue, samples: dict[str, np.ndarray]) -> _File:
    rows = np.unique(np.concatenate(list(samples.values())))
    # Files follow the source's order. Readers sort by `position`, which does not depend on it.
    order = np.lexsort((catalogue.content[rows], catalogue.key[rows]))
    position = np.argsort(order)
    columns = {
        "id": pa.array(_unique_ids(catalogue, rows[order]), pa.string()).take(position),
        "group": pa.array(catalogue.unit[rows]),
        "position": pa.array(position),
    }
    flags = {name: pa.array(np.isin(rows, sample)) for name, sample in samples.items() if name}
    return _File(rows, columns | flags)


def export(
    catalogue: Catalogue,
    contents: dict[Path, dict[str, np.ndarray]],
    text_columns: tuple[str, ...] = ("text", "target"),
) -> None:
    """Each file holds the union of its samples; a named sample gets a true/false column."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < len(contents) + 64:  # hundreds of periods are open at once
        resource.setrlimit(resource.RLIMIT_NOFILE, (len(contents) + 64, hard))
    files = {path: _plan(catalogue, samples) for path, samples in contents.items()}
    with ExitStack() as writers:

        def flush() -> None:
            for path, file in files.items():
                if not file.buffer:
                    continue
                table = pa.Table.from_batches(file.buffer)
                if file.writer is None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    file.writer = writers.enter_context(
                        pq.ParquetWriter(
                            path, table.schema, use_dictionary=False, write_statistics=False
                        )
                    )
                file.writer.write_table(table)
                file.buffer = []

        buffered = 0
        for start, batch in catalogue.texts():
            for file in files.values():
                low, high = np.searchsorted(file.rows, [start, start + len(batch)])
                if low < high or start == 0:  # so that an empty dev set has its file
                    part = batch.select(text_columns).take(file.rows[low:high] - start)
                    for name, column in file.columns.items():
                        part = part.append_column(name, column[low:high])
                    file.buffer.append(part)
                    buffered += part.nbytes
            if buffered > BUFFER_BYTES:
                flush()
                buffered = 0
        flush()
