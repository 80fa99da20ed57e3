"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.cell_rows import (
    HEADER_WITHIN,
    header_fit,
    header_hint,
    numbered_header,
    part_of_rows,
)
from temporal_degradation.reading.lines import TOO_LONG, read_lines, read_start
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Part,
    Wanted,
    row_error,
)
from temporal_degradation.reading.unpacking import File

_SEPARATORS = ",;\t|"
_START = 2_000_000  # characters, by which a file's layout is judged
# Where quotation marks are doubled, one after a backslash ends its value or is the first of two.
_ESCAPED = re.compile(r"""\\(?:"(?:[^",;|\t\r\n]|"[,;|\t\r\n])|(?<=\t\\)N[\t\r\n])""")
_DOUBLED = re.compile(r"""""(?:(?<=\\"")[^,;|\t\r\n]|(?<=[\w ]"")\w)""")
_NO_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\[^\\\"\s,;|0NZbfnrtv]")  # as in LaTeX
# What the csv module needs in order to give the meaning of each. Other backslashes stay.
_ESCAPES = {mark: f"\\{mark}" for mark in f'\\"\r\n{_SEPARATORS}'}
_TSV_ESCAPES = _ESCAPES | {"n": "\\\n", "r": "\\\r", "t": "\\\t"}
_PLAIN_QUOTES = "If its quotation marks are plain text, set `quoting: false`."


class _Layout(NamedTuple):
    start: int  # the number of lines above the data
    separator: str
    header: list[str]


def _reader(lines: Iterable[str], separator: str, source: Source, **options: Any) -> Any:
    csv.field_size_limit(limits.ROW_CHARACTERS)
    quoting: Any = csv.QUOTE_MINIMAL if source.quoting else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, **options)


def _layout_by_header(top: list[str], source: Source, wanted: Wanted) -> _Layout:
    layouts = (
        _Layout(number, separator, next(_reader([line], separator, source), []))
        for number, line in enumerate(top, 1)
        for separator in _SEPARATORS
    )
    return max(layouts, key=lambda layout: header_fit(wanted, layout.header))


def _layout_by_widths(top: list[str], source: Source) -> _Layout:
    """Without a header, the separator is the one that gives the rows one width."""
    choices = []
    for separator in _SEPARATORS:
        widths = Counter(len(cells) for cells in _reader(top, separator, source) if cells)
        width, rows = widths.most_common(1)[0]
        choices.append((width > 1, rows / widths.total(), separator == "\t", width, separator))
    *_, width, separator = max(choices)
    return _Layout(0, separator, numbered_header(width))


def _has_escapes(start: str, separator: str, source: Source) -> bool:
    """As MySQL, PostgreSQL and Spark write them."""
    if source.backslash_escapes is not None:
        return source.backslash_escapes
    if not (source.quoting and _ESCAPED.search(start)) or _DOUBLED.search(start):
        return False
    return separator != "\t" or not _NO_ESCAPE.search(start)


def _holds_whole_rows(cells: list[str], separator: str) -> bool:
    """Whether what was read as one row is several, between two stray quotation marks."""
    lines = filter(str.strip, re.split(r"[\r\n]", separator.join(cells)))
    rows = [line.split(separator) for line in lines]
    if len(rows) < 2 or len(cells) < 2 or any(len(row) != len(cells) for row in rows):
        return False
    # Prose has commas, so there the lines must also share a column of dates or numbers.
    shapes = ({re.sub(r"\d+", "0", cell) for cell in column} for column in zip(*rows, strict=True))
    return separator == "\t" or any(len(shape) == 1 and "0" in shape.pop() for shape in shapes)


class _Rows:
    def __init__(self, file: File, source: Source, layout: _Layout, escapes: bool) -> None:
        self.file, self.source, self.layout, self.escapes = file, source, layout, escapes
        self.number = layout.start + 1  # of the line on which the present row starts
        self.size = 0  # of the present row
        self.line = ""

    def _lines(self) -> Iterator[str]:
        lines = read_lines(self.file, self.source.encoding)
        escapes = _TSV_ESCAPES if self.layout.separator == "\t" else _ESCAPES
        for line in islice(lines, self.layout.start, None):
            self.size, self.line = self.size + len(line), line
            if self.size > limits.ROW_CHARACTERS:
                raise self._error(f"{TOO_LONG} {_PLAIN_QUOTES}")
            if self.escapes and "\\" in line:
                line = re.sub(r"(?s)\\(.?)", lambda m: escapes.get(m[1], f"\\{m[0]}"), line)
            yield line

    def _error(self, cause: str) -> StudyError:
        error = row_error(self.file.name, self.number, cause)
        if self.source.backslash_escapes is None and re.search(r"""\\["\t,;|\r\n]""", self.line):
            case = "is plain text" if self.escapes else "escapes what follows it"
            setting = f"`backslash_escapes: {str(not self.escapes).lower()}`"
            error = StudyError(f"{error} If a backslash {case}, set {setting}.").mended_by(
                {"backslash_escapes": not self.escapes}, f"row {self.number} needs it"
            )
        elif self.layout.separator == "\t" and self.source.quoting and _PLAIN_QUOTES in cause:
            error.mended_by({"quoting": False}, f"row {self.number} has a stray quotation mark")
        return error

    def __iter__(self) -> Iterator[list[str]]:
        start, separator, header = self.layout
        width = max((i for i, cell in enumerate(header, 1) if cell.strip()), default=1)
        doubts_quotes = self.source.quoting and "quoting" not in self.source.model_fields_set
        escape = "\\" if self.escapes else None
        reader = _reader(self._lines(), separator, self.source, strict=True, escapechar=escape)
        try:
            for cells in reader:
                last = start + reader.line_num
                if last > self.number and doubts_quotes and _holds_whole_rows(cells, separator):
                    raise self._error(
                        f"a quotation mark joins the rows up to {last} into one value. "
                        f"{_PLAIN_QUOTES} If it is one value, set `quoting: true`."
                    )
                if len(cells) == width and cells[0].strip():
                    yield cells
                elif any(map(str.strip, cells)):
                    self._check_width(cells, width)
                    yield cells
                self.number, self.size = last + 1, 0
        except csv.Error as error:
            raise self._error(
                f"a quoted value does not end properly ({error}), so the file is cut off or "
                f"malformed. {_PLAIN_QUOTES}"
            ) from None

    def _check_width(self, cells: list[str], width: int) -> None:
        _, separator, header = self.layout
        if len(cells) < width:
            quotes = f" {_PLAIN_QUOTES}" if self.source.quoting and '"' in self.line else ""
            raise self._error(f"{len(cells)} values for {width} columns; is it cut off?{quotes}")
        if any(map(str.strip, cells[len(header) :])):
            cause = f"a {separator!r} in a value needs quotes."
            raise self._error(f"{len(cells)} values for {width} columns; {cause}")


def read_csv(file: File, source: Source, wanted: Wanted) -> Iterator[Part]:
    start = read_start(file, source.encoding, _START)
    top = start[:HEADER_WITHIN]
    if "\0" in top[0]:
        raise row_error(file.name, 1, "this is not plain text. If it is UTF-16, set `encoding`.")
    if len(top[0]) == _START:
        next(read_lines(file, source.encoding))  # refuses a row that is too long
    if source.header or not "".join(top).strip():
        layout = _layout_by_header(top, source, wanted)
    else:
        layout = _layout_by_widths(top, source)
    hint = header_hint(layout.header, source, wanted)
    # The header comes first, so that a wrong one is not taken for a row of the wrong width.
    yield part_of_rows([], [], layout.header, hint)
    rows = _Rows(file, source, layout, _has_escapes("".join(start), layout.separator, source))
    numbers, kept, size = [], [], 0
    for cells in rows:
        numbers.append(rows.number)
        kept.append(cells)
        size += rows.size
        if len(kept) == BATCH_ROWS or size > BATCH_CHARACTERS:
            yield part_of_rows(numbers, kept, layout.header, hint)
            numbers, kept, size = [], [], 0
    yield part_of_rows(numbers, kept, layout.header, hint)
