"""The values of a JSON file, a few at a time, whether it has one a line or is one document."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.lines import TOO_LONG, open_text, read_lines, read_start
from temporal_degradation.reading.nested import DEEPEST
from temporal_degradation.reading.tables import BATCH_CHARACTERS, BATCH_ROWS, row_error
from temporal_degradation.reading.unpacking import File

Sized = tuple[Any, int]  # a value, and its characters

# Numbers stay as written, so that ids keep every digit and 1 is the label "1".
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).raw_decode
# Files that were joined end to end have a byte-order mark further on too.
_BLANK = "\ufeff \t\r\n"
_skip_blanks = re.compile(f"[{_BLANK}]*").match
_skip_comma = re.compile(f"[{_BLANK}]*,[{_BLANK}]*").match
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_skip_plain_entries = re.compile(rf"(?:\s*{_STRING}\s*:\s*(?:{_STRING}|[\w.+-]++)\s*,)++").match
_SLOT = 50  # bytes that a list or object takes for an entry, about
_CHUNK, _MARGIN = 1 << 20, 64
_TOO_DEEP = "the JSON is nested too deeply."


def _malformed(reason: str) -> str:
    return f"the JSON is cut off or malformed ({reason})."


def _batched(values: Iterable[Sized]) -> Iterator[list[Any]]:
    batch, total = [], 0
    for value, size in values:
        batch.append(value)
        total += size
        if len(batch) == BATCH_ROWS or total > BATCH_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


class _TooLongError(StudyError):
    pass


class _Document:
    """Holds no more than one row's worth of the text."""

    def __init__(self, path: str, stream: IO[str]) -> None:
        self._path, self._stream = path, stream
        self._text, self._at, self._lines_before = "", 0, 0
        self._kept = 0  # bytes of memory in what could not be passed on piece by piece

    def _error(self, cause: str, at: int) -> StudyError:
        return row_error(self._path, self._lines_before + self._text.count("\n", 0, at) + 1, cause)

    def _read_on(self) -> bool:
        chunk = self._stream.read(max(_CHUNK, len(self._text) - self._at))
        if chunk:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + chunk, 0
        return bool(chunk)

    def _peek(self) -> str:
        while True:
            self._at = _skip_blanks(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _take(self, marks: str) -> str:
        if not (mark := self._peek()) or mark not in marks:
            raise self._error(_malformed(f"Expecting {' or '.join(map(repr, marks))}"), self._at)
        self._at += 1
        return mark

    def _value(self) -> Sized:
        self._peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except RecursionError:
                raise self._error(_TOO_DEEP, self._at) from None
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self._text) - _MARGIN or "Unterminated" in error.msg
                if may_go_on and len(self._text) - self._at > limits.ROW_CHARACTERS:
                    raise _TooLongError(self._error(TOO_LONG, self._at)) from None
                if not (may_go_on and self._read_on()):
                    raise self._error(_malformed(error.msg), error.pos) from None
            else:
                # A number at the very end may have more digits.
                if end < len(self._text) - _MARGIN or not self._read_on():
                    size, self._at = end - self._at, end
                    return value, size

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each entry of a list or object, for the caller to read it."""
        self._take(opening)
        if self._peek() == closing:
            self._take(closing)
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _elements(self) -> Iterator[Sized]:
        for _ in self._entries("[", "]"):
            # The usual case without the calls: a whole value and its comma lie in the buffer.
            self._peek()
            text = self._text
            with suppress(json.JSONDecodeError, RecursionError):
                while True:
                    value, end = _decode(text, self._at)
                    if not (comma := _skip_comma(text, end)):
                        break
                    size, self._at = end - self._at, comma.end()
                    yield value, size
            yield self._value()

    def _plain_entries(self) -> dict[str, Any]:
        """Those that follow in an object and have no parts, in one call. A column has millions."""
        if not (run := _skip_plain_entries(self._text, self._at, self._at + _CHUNK)):
            return {}
        try:
            entries = dict(_decode(f"{{{run[0][:-1]}}}")[0])
        except json.JSONDecodeError as error:
            raise self._error(_malformed(error.msg), self._at + error.pos - 1) from None
        self._at = run.end()
        self._count(sum(map(sys.getsizeof, [*entries, *entries.values()])) + _SLOT * len(entries))
        return entries

    def _pieces(self, keys: list[str], rest: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Of a large object: copies of it that each have only a piece of one list of records.
        Its other contents go into `rest`."""
        for _ in self._entries("{", "}"):
            rest |= self._plain_entries()
            key = str(self._value()[0])
            self._take(":")
            if (mark := self._peek()) == "{" and len(keys) + 1 < DEEPEST:
                yield from self._pieces([*keys, key], rest.setdefault(key, {}))
            elif mark == "[":
                for batch in _batched(self._elements()):
                    if type(batch[0]) is dict:
                        piece: Any = batch
                        for outer in reversed([*keys, key]):
                            piece = {outer: piece}
                        yield piece
                    else:
                        rest.setdefault(key, []).extend(map(self._keep, batch))
            else:
                rest[key] = self._keep(self._value()[0])
            self._keep(key)

    def _keep(self, value: Any) -> Any:
        self._count(_SLOT + (sys.getsizeof(value) if type(value) is str else 20 * len(str(value))))
        return value

    def _count(self, size: int) -> None:
        self._kept += size
        if self._kept > limits.WHOLE_FILE_BYTES:
            raise StudyError(
                f"{self._path}: JSON that is not a list of records must be read whole, and may "
                "take 1 GB of memory at most. Save it with one record a line; in pandas, "
                "to_json(orient='records', lines=True)."
            )

    def values(self) -> Iterator[Sized]:
        while mark := self._peek():
            if mark == "[":
                yield from self._elements()
                continue
            try:
                yield self._value()
            except _TooLongError:
                if mark != "{":
                    raise
                rest: dict[str, Any] = {}
                yield from ((piece, BATCH_CHARACTERS + 1) for piece in self._pieces([], rest))
                yield rest, BATCH_CHARACTERS + 1


def _from_document(file: File, encoding: str) -> Iterator[tuple[list[int] | None, list[Any]]]:
    with open_text(file, encoding) as stream:
        for values in _batched(_Document(file.name, stream).values()):
            yield None, values


def _from_lines(file: File, encoding: str) -> Iterator[tuple[list[int] | None, list[Any]]]:
    rows: list[int] = []

    def values() -> Iterator[Sized]:
        for row, line in enumerate(read_lines(file, encoding), 1):
            if line := line.strip(_BLANK):
                try:
                    sized = _decode(line)
                except json.JSONDecodeError as error:
                    raise row_error(file.name, row, _malformed(error.msg)) from None
                except RecursionError:
                    raise row_error(file.name, row, _TOO_DEEP) from None
                if sized[1] < len(line):
                    cause = "something follows the record. Write one a line."
                    raise row_error(file.name, row, cause)
                rows.append(row)
                yield sized

    for batch in _batched(values()):
        yield rows.copy(), batch
        rows.clear()


def json_values(file: File, encoding: str) -> Iterator[tuple[list[int] | None, list[Any]]]:
    """With their lines, if each has its own. A list at the top gives its elements.

    Either layout goes by either file ending, so the first line decides.
    """
    first, *others = [*filter(None, map(str.strip, read_start(file, encoding, _CHUNK))), ""]
    by_line = any(others) and first.startswith("{") and first.endswith("}")
    return (_from_lines if by_line else _from_document)(file, encoding)
