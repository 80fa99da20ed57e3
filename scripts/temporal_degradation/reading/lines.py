"""Text files, gzipped or not, as numbered lines."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.tables import row_error

TOO_LONG = f"a row may have {limits.ROW_CHARACTERS:,} characters at most."


def _open(path: str, encoding: str, errors: str) -> IO[str]:
    opener = gzip.open if path.lower().endswith(".gz") else open
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    return opener(path, "rt", encoding=codec, errors=errors, newline="")


@contextmanager
def open_text(path: str, encoding: str) -> Iterator[IO[str]]:
    try:
        with _open(path, encoding, "strict") as file:
            yield file
    except UnicodeError:
        # The decoder reads ahead, so its own position does not tell the row.
        with _open(path, "utf-8", "replace") as file:
            row = next((n for n, line in enumerate(file, 1) if "\ufffd" in line), 1)
        raise row_error(
            path,
            row,
            f"this is not {encoding.upper()} text. Set `encoding` beside `source` to the one "
            "it was saved in, such as cp1252 or utf-16.",
        ) from None


def read_lines(path: str, encoding: str) -> Iterator[str]:
    row = 1
    try:
        with open_text(path, encoding) as file:
            while line := file.readline(limits.ROW_CHARACTERS + 1):
                if len(line) > limits.ROW_CHARACTERS:
                    raise LongLineError(row_error(path, row, TOO_LONG))
                yield line
                row += 1
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise row_error(path, row, f"the file is cut off or damaged ({error}).") from None


class LongLineError(StudyError):
    pass
