"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, listing, suggest
from temporal_degradation.reading.cell_rows import (
    HEADER_WITHIN,
    header_fit,
    header_hint,
    numbered_header,
    part_of_rows,
)
from temporal_degradation.reading.lines import TOO_LONG
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import BATCH_ROWS, Part, Wanted
from temporal_degradation.reading.unpacking import File

_FILLED_CELL = re.compile(rb"""[<:]c [^>]*?r="([A-Z]+\d+)"[^>]*(?<!/)>(?!</)""")
_TOO_LARGE = "a workbook may have 1 GB at most when unpacked. Save it as CSV."


class _Table(NamedTuple):
    sheet: Any
    start: int  # the number of rows above the data
    header: list[str]


def _chunks(path: str, archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """Of XML, each with whole tags."""
    rest = b""
    with archive.open(member) as stream:
        while chunk := stream.read(1 << 20):
            whole, mark, rest = (rest + chunk).rpartition(b"<")
            rest = mark + rest
            if len(rest) > limits.ROW_CHARACTERS:
                raise StudyError(f"{path}: {TOO_LONG}")
            yield whole
    yield rest


def _sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    return {
        sheet.attrib["name"]: "xl/" + targets[value].lstrip("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }


def _refuse_stray_cells(path: str, sheet: str, chunks: Iterator[bytes]) -> None:
    """The library holds every cell from A1 to the farthest value, whether filled or not."""
    filled, columns, last = 0, {b"A"}, b"A1"
    for chunk in chunks:
        if cells := _FILLED_CELL.findall(chunk):
            filled, last = filled + len(cells), cells[-1]
            columns.update(b" ".join(cells).translate(None, b"0123456789").split())
    column = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(column)))
    height = int(re.sub(rb"\D", b"", last))
    if width * height - filled > limits.EMPTY_CELLS:
        raise StudyError(
            f"{path}: the sheet {sheet!r} has values as far as column {column.decode()} and row "
            f"{height:,}, with over {limits.EMPTY_CELLS:,} empty cells between. Delete the stray "
            "value (Ctrl+End in Excel goes there), or save the table as CSV."
        )


def _refuse_oversized(path: str, stream: IO[bytes], sheets: list[str]) -> None:
    with zipfile.ZipFile(stream) as archive:
        parts = [info for info in archive.infolist() if info.filename.endswith((".xml", ".rels"))]
        if sum(info.file_size for info in parts) > limits.WHOLE_FILE_BYTES:
            raise StudyError(f"{path}: {_TOO_LARGE}")
        for info in parts:
            if info.file_size > limits.ROW_CHARACTERS and "worksheets/" not in info.filename:
                for _ in _chunks(path, archive, info.filename):  # refuses one huge text
                    pass
        for sheet, member in _sheet_members(archive).items():
            if sheet in sheets or not sheets:
                _refuse_stray_cells(path, sheet, _chunks(path, archive, member))


@contextmanager
def _workbook(file: File, source: Source) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    with file.open() as packed:
        stream = packed if file.is_plain else BytesIO(packed.read(limits.WHOLE_FILE_BYTES))
        try:
            _refuse_oversized(file.name, stream, source.sheet)
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as workbook:
                yield workbook
        except (CalamineError, KeyError, ElementTree.ParseError) as error:
            cause = f"the workbook is cut off or damaged ({error})."
            raise StudyError(f"{file.name}: {cause}") from None


def _table(sheet: Any, source: Source, wanted: Wanted) -> _Table:
    rows = sheet.to_python(skip_empty_area=False, nrows=HEADER_WITHIN) or [[]]
    if not source.header:
        return _Table(sheet, 0, numbered_header(len(rows[0])))
    top = [[str(cell) for cell in row] for row in rows]
    header = max(top, key=lambda cells: header_fit(wanted, cells))
    return _Table(sheet, top.index(header) + 1, header)


def _tables(file: File, source: Source, wanted: Wanted) -> list[_Table]:
    best: list[_Table] = []
    complete = []
    with _workbook(file, source) as workbook:
        for name in source.sheet or workbook.sheet_names:
            if name not in workbook.sheet_names:
                hint = suggest(name, workbook.sheet_names)
                raise StudyError(f"{file.name}: there is no sheet {name!r}. {hint}")
            table = _table(workbook.get_sheet_by_name(name, load_merged_cells=True), source, wanted)
            complete += [name] * wanted.is_met_by(table.header)
            best.append(table)
            if not source.sheet:
                best = [max(best, key=lambda table: header_fit(wanted, table.header))]
    if len(complete) > 1 and not source.sheet:
        raise StudyError(
            f"{file.name}: the sheets {listing(complete)} each have the columns. "
            "Set `sheet` beside `source` to the one to read, or to a list."
        )
    return best


def _sheet_rows(sheet: Any) -> list[list[Any]]:
    """A cell that is merged over several rows, such as a year, holds for each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def read_xlsx(file: File, source: Source, wanted: Wanted) -> Iterator[Part]:
    for sheet, start, header in _tables(file, source, wanted):
        rows, hint = _sheet_rows(sheet), header_hint(header, source, wanted)
        filled = [
            number
            for number, cells in enumerate(rows[start:], start + 1)
            if any(str(cell).strip() for cell in cells)
        ]
        for first in range(0, len(filled) or 1, BATCH_ROWS):
            numbers = filled[first : first + BATCH_ROWS]
            part = part_of_rows(numbers, [rows[n - 1] for n in numbers], header, hint)
            yield part._replace(place=f"the sheet {sheet.name!r}")
