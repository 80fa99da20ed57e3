"""CSV, TSV and xlsx: rows of cells under a header, perhaps with a title above it."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.cell_rows import HEADER_WITHIN, _batches, _fit
from temporal_degradation.reading.lines import TOO_LONG, read_lines
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import (
    Batch,
    Wanted,
    row_error,
)


def _reader(lines: Iterable[str], source: Source, separator: str, strict: bool) -> Any:
    csv.field_size_limit(limits.ROW_CHARACTERS)
    quoting: Any = csv.QUOTE_MINIMAL if source.quoting else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict
    )


def csv_header(path: str, source: Source, wanted: Wanted) -> tuple[int, str, list[str]]:
    """The header's line number, the separator that makes it one, and its cells."""
    candidates: list[tuple[int, str, list[str]]] = [
        (number, separator, next(_reader([line], source, separator, strict=False), []))
        for number, line in enumerate(islice(read_lines(path, source.encoding), HEADER_WITHIN), 1)
        for separator in ",;\t|"
    ]
    if not candidates:
        raise StudyError(f"{path}: the file is empty.")
    if any("\0" in cell for cell in candidates[0][2]):
        raise row_error(path, 1, "this is not plain text. If it is UTF-16, set `encoding`.")
    return max(candidates, key=lambda candidate: _fit(wanted, candidate[2]))


def _csv_rows(
    path: str, source: Source, start: int, separator: str, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    width = max(i for i, cell in enumerate(header, 1) if cell.strip())
    lines = islice(read_lines(path, source.encoding), start, None)
    reader = _reader(lines, source, separator, strict=True)
    number = start + 1
    try:
        for cells in reader:
            extra = len(cells) > width and "".join(cells[len(header) :]).strip()
            if extra or (len(cells) < width and "".join(cells).strip()):
                cause = f"a {separator!r} in a value needs quotes" if extra else "is it cut off?"
                raise row_error(path, number, f"{len(cells)} values for {width} columns; {cause}")
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a quoted value does not end properly ({error}), so the file is cut off or "
            "malformed. If its quotation marks are plain text, set `quoting: false`."
        )
        raise row_error(path, number, TOO_LONG if "limit" in str(error) else cause) from None


def read_csv(path: str, source: Source, wanted: Wanted) -> Iterator[Batch]:
    start, separator, header = csv_header(path, source, wanted)
    positions = wanted.positions(path, header)
    return _batches(path, _csv_rows(path, source, start, separator, header), positions)
