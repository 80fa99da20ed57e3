"""Read a file of any supported format, chosen by its name."""

import os
from collections.abc import Iterator
from pathlib import Path

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.columnar import _read_parquet
from temporal_degradation.reading.delimited import csv_header, read_csv
from temporal_degradation.reading.json_records import json_records, read_json_records
from temporal_degradation.reading.lines import TOO_LONG
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import Batch, Wanted
from temporal_degradation.reading.workbooks import read_xlsx, xlsx_tables

_FORMAT_OF_ENDING = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ".scores"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
}


def known_format(path: str) -> str | None:
    name = path.lower()
    found = _FORMAT_OF_ENDING.get(Path(name.removesuffix(".gz")).suffix)
    return None if name.endswith(".gz") and found not in ("csv", "json") else found


def _format(path: str) -> str:
    found = known_format(path)
    if found is None:
        raise StudyError(
            f"{path}: the name does not end in .csv, .tsv, .jsonl or .json (each with or without "
            ".gz), .parquet or .xlsx. Rename the file, or leave it out with a glob such as *.csv."
        )
    if found == "xlsx" and os.path.getsize(path) > limits.WHOLE_FILE_BYTES:
        raise StudyError(f"{path}: a workbook may have 1 GB at most. Save it as CSV.")
    return found


_READERS = {"csv": read_csv, "json": read_json_records, "parquet": _read_parquet, "xlsx": read_xlsx}


def read_table(path: str, source: Source, wanted: Wanted) -> Iterator[Batch]:
    for batch in _READERS[_format(path)](path, source, wanted):
        for cells in batch.columns.values():
            if len(longest := max(cells, key=len)) > limits.ROW_CHARACTERS:
                raise batch.error(cells.index(longest), TOO_LONG)
        yield batch


def read_header(path: str, source: Source, likely: Wanted) -> list[str]:
    """A file's column names. `likely` tells a header from a title above it."""
    match _format(path):
        case "csv":
            return csv_header(path, source, likely)[2]
        case "xlsx":
            return next(iter(xlsx_tables(path, source, likely).values()))[1]
        case "json":
            _, records = next(json_records(path, source), ([], []))
            return list(dict.fromkeys(k for r in records if isinstance(r, dict) for k in r))
    import pyarrow.parquet as pq

    return list(pq.read_schema(path).names)
