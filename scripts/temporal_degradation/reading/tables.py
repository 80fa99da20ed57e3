"""What every reader gives: batches of text cells, under the roles that were asked for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.labels import composed

BATCH_ROWS = 8192
BATCH_CHARACTERS = 16_000_000


@dataclass
class Batch:
    """Rows of one file. `rows` are their numbers as an editor or spreadsheet shows them."""

    path: str
    rows: Sequence[int]
    columns: dict[str, list[str]]
    dated_by_name: bool = False

    def error(self, index: int, cause: object) -> StudyError:
        return row_error(self.path, self.rows[index], cause)


def row_error(path: str, row: int, cause: object) -> StudyError:
    return StudyError(f"{path}, row {row}: {cause}")


def _folded(header: str) -> str:
    return re.sub(r"[\s_-]+", " ", composed(header).strip("\ufeff \t\xa0")).casefold()


@dataclass(frozen=True)
class Wanted:
    """For each role, the headers that may hold it, best first."""

    headers: Mapping[str, Sequence[str]]
    required: frozenset[str] = frozenset()
    hint: str = ""

    def locate(self, header: Sequence[str]) -> dict[str, list[int]]:
        """The positions that match each role; several mean that the header is ambiguous."""
        folded = [_folded(cell) for cell in header]
        found = {}
        for role, names in self.headers.items():
            for name in names:
                alike = [i for i, cell in enumerate(folded) if cell == _folded(name)]
                if alike:
                    found[role] = [i for i in alike if header[i] == name] or alike
                    break
        return found

    def positions(self, path: str, header: Sequence[str]) -> dict[str, int]:
        found = self.locate(header)
        for role in sorted(self.required - found.keys()):
            names = " or ".join(map(repr, self.headers[role]))
            present = listing((repr(cell[:40]) for cell in header), most=30) or "none"
            raise StudyError(
                f"{path}: there is no column {names} (for {role}). "
                f"Its columns are: {present}. {self.hint}"
            )
        for role, matches in found.items():
            if len(matches) > 1:
                names = listing(repr(header[i]) for i in matches)
                raise StudyError(f"{path}: the columns {names} could each be {role}. Rename one.")
        return {role: matches[0] for role, matches in found.items()}


def _as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= 1e15:
            raise ValueError(
                f"{value!r} is stored as a floating-point number, which has lost its last "
                "digits. Export the column as text."
            )
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, str | int | float | Decimal):
        return str(value)
    raise ValueError(f"expected text or a number, not a {type(value).__name__}.")


def typed_batch(path: str, rows: Sequence[int], columns: Mapping[str, list[Any]]) -> Batch:
    """A batch from a format whose cells have types."""
    batch = Batch(path, rows, {})
    for role, values in columns.items():
        if set(map(type, values)) == {str}:
            batch.columns[role] = values
            continue
        cells = batch.columns[role] = []
        try:
            cells.extend(value if type(value) is str else _as_text(value) for value in values)
        except ValueError as error:
            raise batch.error(len(cells), f"{role}: {error}") from None
    return batch
