"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.cell_rows import header_hint, part_of_rows
from temporal_degradation.reading.csv_layout import SEPARATORS, Layout, cell_reader, find_layout
from temporal_degradation.reading.lines import TOO_LONG, read_lines
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Part,
    Wanted,
    row_error,
)
from temporal_degradation.reading.unpacking import File

# What the csv module needs in order to give the meaning of each. Other backslashes stay.
_ESCAPES = {mark: f"\\{mark}" for mark in f'\\"\r\n{SEPARATORS}'}
_TSV_ESCAPES = _ESCAPES | {"n": "\\\n", "r": "\\\r", "t": "\\\t"}
_BACKSLASH_MATTERS = re.compile(r"""\\["\t,;|\r\n]""")
_DATE_OR_ID = re.compile(r"\d{4}|\d[-/.]\d\d?[-/.]\d")
_NULLS = {"NA", "NULL"}
_PLAIN_QUOTES = "If its quotation marks are plain text, set `quoting: false`."


def _holds_whole_rows(cells: list[str], separator: str) -> bool:
    """Whether what was read as one row is several, between two stray quotation marks."""
    lines = filter(str.strip, re.split(r"[\r\n]", separator.join(cells)))
    rows = [line.split(separator) for line in lines]
    if len(rows) < 2 or len(cells) < 2 or any(len(row) != len(cells) for row in rows):
        return False
    # Prose and large numbers have commas, so there the lines must also share a column of dates.
    return separator == "\t" or any(
        all(map(_DATE_OR_ID.search, column)) and len({re.sub(r"\d+", "0", c) for c in column}) == 1
        for column in zip(*rows, strict=True)
    )


class _Rows:
    def __init__(self, file: File, source: Source, layout: Layout) -> None:
        self.file, self.source, self.layout = file, source, layout
        self.number = layout.start + 1  # of the line on which the present row starts
        self.size = 0  # of the present row
        self._raw: list[str] = []  # its lines
        self._before: list[str] = []  # those of the row before

    def _lines(self) -> Iterator[str]:
        lines = read_lines(self.file, self.source.encoding)
        escapes = _TSV_ESCAPES if self.layout.separator == "\t" else _ESCAPES
        for line in islice(lines, self.layout.start, None):
            self.size += len(line)
            self._raw.append(line)
            if self.size > limits.ROW_CHARACTERS:
                raise self._error(f"{TOO_LONG} {_PLAIN_QUOTES}")
            if self.layout.has_escapes and "\\" in line:
                line = re.sub(r"(?s)\\(.?)", lambda m: escapes.get(m[1], f"\\{m[0]}"), line)
            yield line

    def _error(self, cause: str) -> StudyError:
        error, escapes = row_error(self.file.name, self.number, cause), self.layout.has_escapes
        near = "".join([*(line[-3:] for line in self._before[-1:]), *self._raw])
        if self.source.backslash_escapes is None and _BACKSLASH_MATTERS.search(near):
            case = "is plain text" if escapes else "escapes what follows it"
            setting = f"`backslash_escapes: {str(not escapes).lower()}`"
            error = StudyError(f"{error} If a backslash {case}, set {setting}.").mended_by(
                {"backslash_escapes": not escapes}, f"row {self.number} needs it"
            )
        elif self.layout.separator in "\t\x01" and self.source.quoting and _PLAIN_QUOTES in cause:
            error.mended_by({"quoting": False}, f"row {self.number} has a stray quotation mark")
        return error

    def __iter__(self) -> Iterator[list[str]]:
        start, separator, header, has_escapes, quotes_all_text = self.layout
        width = max((i for i, cell in enumerate(header, 1) if cell.strip()), default=1)
        doubts_quotes = self.source.quoting and "quoting" not in self.source.model_fields_set
        escape = "\\" if has_escapes else None
        reader = cell_reader(self._lines(), separator, self.source, strict=True, escapechar=escape)
        try:
            for cells in reader:
                last = start + reader.line_num
                if last > self.number and doubts_quotes and _holds_whole_rows(cells, separator):
                    raise self._error(
                        f"a quotation mark joins the rows up to {last} into one value. "
                        f"{_PLAIN_QUOTES} If it is one value, set `quoting: true`."
                    )
                if quotes_all_text and not _NULLS.isdisjoint(cells):
                    cells = self._without_bare_nulls(cells)
                if len(cells) == width and cells[0].strip():
                    yield cells
                elif any(map(str.strip, cells)):
                    self._check_width(cells, width)
                    yield cells
                self.number, self.size, self._before, self._raw = last + 1, 0, self._raw, []
        except csv.Error as error:
            raise self._error(
                f"a quoted value does not end properly ({error}), so the file is cut off or "
                f"malformed. {_PLAIN_QUOTES}"
            ) from None

    def _without_bare_nulls(self, cells: list[str]) -> list[str]:
        """Where all text is quoted, as R and databases do it, NA is missing and "NA" is text."""
        bare = {null for null in _NULLS if f'"{null}"' not in "".join(self._raw)}
        return ["" if cell in bare else cell for cell in cells]

    def _check_width(self, cells: list[str], width: int) -> None:
        separator, header = self.layout.separator, self.layout.header
        if len(cells) < width:
            quotes = f" {_PLAIN_QUOTES}" if self.source.quoting and '"' in self._raw[-1] else ""
            raise self._error(f"{len(cells)} values for {width} columns; is it cut off?{quotes}")
        if any(map(str.strip, cells[len(header) :])):
            cause = f"a {separator!r} in a value needs quotes."
            raise self._error(f"{len(cells)} values for {width} columns; {cause}")


def read_csv(file: File, source: Source, wanted: Wanted) -> Iterator[Part]:
    layout = find_layout(file, source, wanted)
    hint = header_hint(layout.header, source, wanted)
    # The header comes first, so that a wrong one is not taken for a row of the wrong width.
    yield part_of_rows([], [], layout.header, hint)
    rows = _Rows(file, source, layout)
    numbers, kept, size = [], [], 0
    for cells in rows:
        numbers.append(rows.number)
        kept.append(cells)
        size += rows.size
        if len(kept) == BATCH_ROWS or size > BATCH_CHARACTERS:
            yield part_of_rows(numbers, kept, layout.header, hint)
            numbers, kept, size = [], [], 0
    yield part_of_rows(numbers, kept, layout.header, hint)
