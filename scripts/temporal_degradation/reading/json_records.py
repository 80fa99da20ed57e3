"""JSON lines, and JSON documents that hold records."""

import json
import zlib
from collections import deque
from collections.abc import Iterator
from itertools import chain, filterfalse, islice
from typing import Any

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.lines import LongLineError, open_text, read_lines
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Batch,
    Wanted,
    row_error,
    typed_batch,
)

Records = tuple[list[int], list[dict[str, Any]]]

# Numbers stay as written, so that ids keep every digit and 1 is the label "1".
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def _malformed(path: str, row: int, error: json.JSONDecodeError) -> StudyError:
    return row_error(path, row, f"the JSON is cut off or malformed ({error.msg}).")


def _from_lines(path: str, source: Source) -> Iterator[Records]:
    rows: list[int] = []
    records, size = [], 0
    for row, line in enumerate(read_lines(path, source.encoding), 1):
        # Files that were joined end to end have a byte-order mark on later lines too.
        if line := line.strip("\ufeff \t\r\n"):
            try:
                record, end = _DECODER.raw_decode(line)
            except json.JSONDecodeError as error:
                raise _malformed(path, row, error) from None
            if end < len(line):
                raise row_error(path, row, "something follows the record. Write one a line.")
            rows.append(row)
            records.append(record)
            size += end
            if len(rows) == BATCH_ROWS or size > BATCH_CHARACTERS:
                yield rows, records
                rows, records, size = [], [], 0
    if rows:
        yield rows, records


def _from_document(path: str, source: Source) -> Iterator[Records]:
    try:
        with open_text(path, source.encoding) as file:
            text = file.read(limits.WHOLE_FILE_BYTES + 1)
        if len(text) > limits.WHOLE_FILE_BYTES:
            raise StudyError(f"{path}: a JSON document may have 1 GB at most. Use JSON lines.")
        content = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise _malformed(path, error.lineno, error) from None
    except (EOFError, zlib.error) as error:
        raise StudyError(f"{path}: the file is cut off or damaged ({error}).") from None
    if isinstance(content, dict):
        lists = [v for v in content.values() if v and isinstance(v, list) and type(v[0]) is dict]
        if len(lists) == 1:
            content = lists[0]
        elif all(isinstance(column, dict) for column in content.values()):  # pandas' default
            index = dict.fromkeys(chain.from_iterable(content.values()))
            content = [{name: column.get(i) for name, column in content.items()} for i in index]
    if not isinstance(content, list):
        raise StudyError(f"{path}: expected a list of records, or one record a line.")
    for start in range(0, len(content), BATCH_ROWS):
        records = content[start : start + BATCH_ROWS]
        yield list(range(start + 1, start + 1 + len(records))), records


def json_records(path: str, source: Source) -> Iterator[Records]:
    """Either layout goes by either file ending, so the first lines decide."""
    named_json = path.lower().removesuffix(".gz").endswith(".json")
    try:
        top = list(islice(filter(None, map(str.strip, read_lines(path, source.encoding))), 2))
    except LongLineError:
        if named_json:
            return _from_document(path, source)
        raise
    if not top:
        raise StudyError(f"{path}: the file is empty.")
    document = top[0].startswith("[") or top[0] == "{"
    document |= named_json and (len(top) == 1 or not top[0].endswith("}"))
    return (_from_document if document else _from_lines)(path, source)


def read_json_records(path: str, source: Source, wanted: Wanted) -> Iterator[Batch]:
    keys: dict[str, None] = {}
    for rows, records in json_records(path, source):
        for row, record in zip(rows, records, strict=True):
            if type(record) is not dict:
                raise row_error(path, row, 'expected a record, such as {"text": "..."}.')
        keys |= dict.fromkeys(sorted(set().union(*records)))
        header = list(keys)
        columns = {role: header[i] for role, i in wanted.positions(path, header).items()}
        cells = {role: [record.get(key) for record in records] for role, key in columns.items()}
        for role, key in columns.items():
            _fill_from_other_spellings(cells[role], records, key, header)
        batch = typed_batch(path, rows, cells)
        for column in batch.columns.values():
            _replace_broken_emoji(column)
        yield batch


def _fill_from_other_spellings(
    cells: list[Any], records: list[dict[str, Any]], key: str, header: list[str]
) -> None:
    for other in header:
        if other != key and other.strip().casefold() == key.strip().casefold():
            cells[:] = [record.get(key, record.get(other)) for record in records]


def _replace_broken_emoji(cells: list[str]) -> None:
    """JSON can hold half of a surrogate pair, as truncated tweets do; UTF-8 cannot."""
    try:
        deque(map(str.encode, filterfalse(str.isascii, cells)), maxlen=0)
    except UnicodeEncodeError:
        cells[:] = [cell.encode(errors="replace").decode() for cell in cells]
