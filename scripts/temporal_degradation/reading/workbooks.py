"""Excel workbooks."""

from collections.abc import Iterator
from typing import Any

from temporal_degradation.core.errors import StudyError, listing, suggest
from temporal_degradation.reading.cell_rows import HEADER_WITHIN, _batches, _fit
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import (
    Batch,
    Wanted,
)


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
