"""A sample of every column of a source, nested fields and folders included."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from random import Random
from statistics import fmean
from typing import Any

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import Period
from temporal_degradation.reading.dates import is_missing, read_date
from temporal_degradation.reading.formats import read_parts
from temporal_degradation.reading.nested import field_names, field_of
from temporal_degradation.reading.paths import folder_columns
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Part, Wanted, as_text

_FILES, _ROWS_READ, _CELLS_READ, _ROWS_A_PART, _COLUMNS = 40, 200_000, 3_000_000, 1000, 500
_SAMPLE, _LONGEST = 5000, 2000  # cells of a column, and characters of a cell
_LONGEST_DATE = 80
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")  # Thai to Chinese


def _as_date(cell: str, date_format: str | None) -> Period | None:
    """In any order of day and month."""
    try:
        return next(filter(None, read_date(cell, date_format)))
    except StudyError:
        return None


@dataclass
class Column:
    name: str
    cells: list[str]  # those that are filled
    filled: float  # their share
    is_list: bool
    date_format: str | None

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.cells)

    @cached_property
    def length(self) -> float:
        return fmean(map(len, self.cells))

    @cached_property
    def is_numeric(self) -> bool:
        cells = (cell for cell in self.cells[:50] if not is_missing(cell))
        return all(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", cell) for cell in cells)

    @cached_property
    def words(self) -> float:
        """In a script without spaces, two characters count as one."""
        return fmean(
            max(len(cell.split()), len(_UNSPACED.findall(cell)) / 2) for cell in self.cells[:300]
        )

    @cached_property
    def dates(self) -> list[tuple[str, Period]]:
        """The cells that read as dates, if most do."""
        written = [cell for cell in self.cells[:200] if not is_missing(cell)]
        if self.length >= _LONGEST_DATE:
            return []
        dates = [(cell, date) for cell in written if (date := _as_date(cell, self.date_format))]
        return dates if len(dates) >= 0.8 * len(written) else []

    @cached_property
    def months(self) -> list[int]:
        return [date.first for _, date in self.dates]


def _fields(part: Part, picked: list[int]) -> Iterator[tuple[str, list[Any]]]:
    for position, name in enumerate(part.header[:_COLUMNS]):
        if name.strip():
            column = part.column(position)
            values = [column[i] for i in picked]
            for field in field_names(name, values[:200])[:_COLUMNS]:
                keys = field.removeprefix(name).split(".")[1:]
                yield field, [field_of(value, keys) for value in values] if keys else values


def _text(value: Any) -> str:
    try:
        return (value if type(value) is str else as_text(value, "text"))[:_LONGEST].strip()
    except (ValueError, RecursionError):
        return ""


def _is_data(part: Part, position: int, date_format: str | None) -> bool:
    """Whether a header's cell is a date, or one of its column's usual values."""
    cell = part.header[position]
    if len(cell) < _LONGEST_DATE and _as_date(cell, date_format):
        return True
    return bool(cell.strip()) and part.column(position).count(cell) > len(part.rows) / 50


def _parts_under_a_header(
    path: str, source: DatedSource, likely: Wanted
) -> Iterator[tuple[str, Part]]:
    is_doubtful = False
    try:
        for name, part in read_parts(path, source, likely):
            is_doubtful = bool(part.hint) and not likely.fit(part.header)
            for position, cell in enumerate(part.header):
                if is_doubtful and _is_data(part, position, source.date_format):
                    cause = f"the first row holds data, such as {cell!r}. Set `header: false`."
                    raise StudyError(f"{name}: {cause}")
            yield name, part
    except StudyError as error:
        # Rows that do not fit a doubtful header speak against it too.
        if is_doubtful and not error.remedy:
            error.mended_by({"header": False}, "the first row holds data")
        raise


def survey(source: DatedSource, likely: Wanted) -> tuple[list[Column], str]:
    """Spread over the files and their rows, which are often sorted. `likely` finds the header.

    Also returns the list or sheet that the rows are from.
    """
    files, draw = source.files(), Random(0)
    files = sorted(draw.sample(files, min(len(files), _FILES)))
    cells, lists, total = defaultdict[str, list[str]](list), set(), 0
    place = ""
    for path in files:
        rows = 0
        for name, part in _parts_under_a_header(path, source, likely):
            place = part.place
            picked = draw.sample(range(len(part.rows)), min(len(part.rows), _ROWS_A_PART))
            fields = dict(_fields(part, picked))
            for key, value in folder_columns(name).items():
                fields.setdefault(key, [value] * len(picked))
            for field, values in fields.items():
                cells[field] += filter(None, map(_text, values))
                if list in map(type, values):
                    lists.add(field)
            total, rows = total + len(picked), rows + len(part.rows)
            if rows * len(files) >= min(_ROWS_READ, _CELLS_READ / (len(cells) or 1)):
                break
    return [
        Column(
            name,
            draw.sample(found, min(len(found), _SAMPLE)),
            len(found) / total,
            name in lists,
            source.date_format,
        )
        for name, found in cells.items()
        if found
    ], place
