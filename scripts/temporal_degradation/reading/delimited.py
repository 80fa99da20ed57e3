"""CSV, TSV and xlsx: rows of cells under a header, perhaps with a title above it."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, listing, suggest
from temporal_degradation.reading.lines import TOO_LONG, read_lines
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Batch,
    Wanted,
    row_error,
    typed_batch,
)

HEADER_WITHIN = 50  # rows


def _fit(wanted: Wanted, cells: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: by the roles it names, then by its width."""
    roles = wanted.locate(cells)
    return len(roles.keys() & wanted.required) * 100 + len(roles), sum(map(bool, cells))


def _batches(
    path: str, rows: Iterable[tuple[int, Sequence[Any]]], positions: dict[str, int]
) -> Iterator[Batch]:
    rows = iter(rows)
    while True:
        numbers, kept, size = [], [], 0
        for number, cells in rows:
            content = "".join(map(str, cells))
            if content and not content.isspace():
                numbers.append(number)
                kept.append(cells)
                size += len(content)
                if len(kept) == BATCH_ROWS or size > BATCH_CHARACTERS:
                    break
        if not kept:
            return
        columns = {role: [cells[i] for cells in kept] for role, i in positions.items()}
        yield typed_batch(path, numbers, columns)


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


def _sheet_rows(sheet: Any) -> list[list[Any]]:
    """A cell that is merged over several rows, such as a year, holds for each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows or [[]]


def xlsx_tables(
    path: str, source: Source, wanted: Wanted
) -> dict[str, tuple[int, list[str], list[list[Any]]]]:
    """For each sheet to read: the header's row number, its cells, and all the rows."""
    from python_calamine import CalamineError, CalamineWorkbook

    tables = {}
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            for name in source.sheet or workbook.sheet_names:
                if name not in workbook.sheet_names:
                    hint = suggest(name, workbook.sheet_names)
                    raise StudyError(f"{path}: there is no sheet {name!r}. {hint}")
                rows = _sheet_rows(workbook.get_sheet_by_name(name, load_merged_cells=True))
                top = [[str(cell) for cell in row] for row in rows[:HEADER_WITHIN]]
                header = max(top, key=lambda cells: _fit(wanted, cells))
                tables[name] = (top.index(header) + 1, header, rows)
    except CalamineError as error:
        raise StudyError(f"{path}: the workbook is cut off or damaged ({error}).") from None
    if source.sheet:
        return tables
    complete = [
        n for n, table in tables.items() if wanted.required <= wanted.locate(table[1]).keys()
    ]
    if wanted.required and len(complete) > 1:
        raise StudyError(
            f"{path}: the sheets {listing(complete)} each have the columns. "
            "Set `sheet` beside `source` to the one to read, or to a list."
        )
    best = max(tables, key=lambda name: _fit(wanted, tables[name][1]))
    return {best: tables[best]}


def read_xlsx(path: str, source: Source, wanted: Wanted) -> Iterator[Batch]:
    for start, header, rows in xlsx_tables(path, source, wanted).values():
        yield from _batches(
            path, enumerate(rows[start:], start + 1), wanted.positions(path, header)
        )
