"""How a CSV or TSV file is written, as far as its start shows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from temporal_degradation.core import limits
from temporal_degradation.reading.cell_rows import HEADER_WITHIN, header_fit, numbered_header
from temporal_degradation.reading.lines import read_lines, read_start
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import Wanted, row_error
from temporal_degradation.reading.unpacking import File

SEPARATORS = ",;\t|\x01"  # the last is Hive's
_START = 2_000_000  # characters, by which a file's layout is judged
# Where quotation marks are doubled, one after a backslash ends its value or is the first of two.
_ESCAPED_QUOTE = re.compile(r"""\\"(?:[^",;|\t\r\n]|"[,;|\t\r\n])""")
_DOUBLED_QUOTE = re.compile(r'""(?:(?<=\\"")[^,;|\t\r\n]|(?<=[\w ]"")\w)')
_ESCAPED_LETTER = re.compile(r"\\[Nnt]")
_NO_ESCAPE = re.compile(r"\\(?:[^\"\s,;|0NZnrt]|\w+\{)")  # as in LaTeX
_NEEDLESS_QUOTES = re.compile(r'(?:^|[,;\t|])"[\w.-]+"[,;\t|\r\n]')


class _Header(NamedTuple):
    start: int  # the number of lines above the data
    separator: str
    cells: list[str]


class Layout(NamedTuple):
    start: int
    separator: str
    header: list[str]
    has_escapes: bool
    quotes_all_text: bool


def cell_reader(lines: Iterable[str], separator: str, source: Source, **options: Any) -> Any:
    csv.field_size_limit(limits.ROW_CHARACTERS)
    quoting: Any = csv.QUOTE_MINIMAL if source.quoting else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, **options)


def _named_header(top: list[str], source: Source, wanted: Wanted) -> _Header:
    headers = (
        _Header(number, separator, next(cell_reader([line], separator, source), []))
        for number, line in enumerate(top, 1)
        for separator in SEPARATORS
    )
    header = max(headers, key=lambda header: header_fit(wanted, header.cells))
    # R's write.table gives the column of row names no header.
    below = list(filter(None, cell_reader(top[header.start :], header.separator, source)))[:-1]
    is_shifted = all(len(cells) == len(header.cells) + 1 and cells[0].isdigit() for cells in below)
    if below and is_shifted and top[header.start - 1].startswith('"') and below[0][-1]:
        return header._replace(cells=["", *header.cells])
    return header


def _numbered_header(top: list[str], start: str, source: Source) -> _Header:
    """Without a header, the separator is the one that gives the rows one width."""
    choices = []
    for separator in SEPARATORS:
        escape = "\\" if _has_escapes(start, separator, source) else None
        widths = Counter(
            map(len, filter(None, cell_reader(top, separator, source, escapechar=escape)))
        )
        width, rows = widths.most_common(1)[0]
        choices.append((width > 1, rows / widths.total(), separator in "\t\x01", width, separator))
    *_, width, separator = max(choices)
    return _Header(0, separator, numbered_header(width))


def _has_escapes(start: str, separator: str, source: Source) -> bool:
    """As MySQL, PostgreSQL and Spark write them."""
    if source.backslash_escapes is not None:
        return source.backslash_escapes
    if "\\" not in start or (source.quoting and _DOUBLED_QUOTE.search(start)):
        return False
    in_quotes = source.quoting and bool(_ESCAPED_QUOTE.search(start))
    if separator != "\t":
        return in_quotes
    single = start.replace("\\\\", "")
    return (in_quotes or bool(_ESCAPED_LETTER.search(single))) and not _NO_ESCAPE.search(single)


def find_layout(file: File, source: Source, wanted: Wanted) -> Layout:
    lines = read_start(file, source.encoding, _START)
    top, start = lines[:HEADER_WITHIN], "".join(lines)
    if "\0" in top[0]:
        raise row_error(file.name, 1, "this is not plain text. If it is UTF-16, set `encoding`.")
    if len(top[0]) == _START:
        next(read_lines(file, source.encoding))  # refuses a row that is too long
    if source.header or not "".join(top).strip():
        header = _named_header(top, source, wanted)
    else:
        header = _numbered_header(top, start, source)
    quotes_all_text = source.quoting and any(map(_NEEDLESS_QUOTES.search, top[header.start :]))
    return Layout(*header, _has_escapes(start, header.separator, source), quotes_all_text)
