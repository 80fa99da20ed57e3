"""Text files as lines of bounded length."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import IO

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.tables import row_error
from temporal_degradation.reading.unpacking import File, describe_damage

TOO_LONG = f"a row may have {limits.ROW_CHARACTERS:,} characters at most."


def _undecodable_row(file: File) -> int:
    """The decoder reads ahead, so its own position does not tell the row."""
    row = 1
    with file.open() as stream:
        text = TextIOWrapper(stream, "utf-8", "replace")
        while chunk := text.read(1 << 20):
            before, found, _ = chunk.partition("\ufffd")
            row += before.count("\n")
            if found:
                return row
    return 1


@contextmanager
def open_text(file: File, encoding: str) -> Iterator[IO[str]]:
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with file.open() as stream, TextIOWrapper(stream, codec, newline="") as text:
            yield text
    except UnicodeError:
        raise row_error(
            file.name,
            _undecodable_row(file),
            f"this is not {encoding.upper()} text. Set `encoding` beside `source` to the one "
            "it was saved in, such as cp1252 or utf-16.",
        ) from None


def _bounded_lines(file: File, encoding: str, longest: int) -> Iterator[str]:
    row = 1
    with open_text(file, encoding) as text:
        try:
            while line := text.readline(longest):
                if len(line) > limits.ROW_CHARACTERS:
                    raise row_error(file.name, row, TOO_LONG)
                yield line
                row += 1
        except file.damage as error:
            raise row_error(file.name, row, describe_damage(error)) from None


def read_lines(file: File, encoding: str) -> Iterator[str]:
    return _bounded_lines(file, encoding, limits.ROW_CHARACTERS + 1)


def read_start(file: File, encoding: str, characters: int) -> list[str]:
    """The lines up to about that many characters. A longer line is cut."""
    lines, size = [], 0
    for line in _bounded_lines(file, encoding, characters):
        lines.append(line)
        if (size := size + len(line)) >= characters:
            break
    if not "".join(lines).strip():
        raise StudyError(f"{file.name}: the file is empty.")
    return lines
