"""What every reader gives: batches of text cells, under the roles that were asked for."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import filterfalse
from typing import Any, NamedTuple
from uuid import UUID

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.labels import composed
from temporal_degradation.reading.nested import ABSENT, field_names, field_of

BATCH_ROWS = 8192
BATCH_CHARACTERS = 16_000_000


class MissingColumnError(StudyError):
    pass


class Part(NamedTuple):
    """Some rows of a file, as its format has them."""

    rows: Sequence[int]
    header: list[str]
    column: Callable[[int], list[Any]]  # by its position in the header
    hint: str = ""  # for when a column is missing
    place: str = ""  # within the file, where that had to be chosen


@dataclass
class Batch:
    """Rows of one file. `rows` are their numbers as an editor or spreadsheet shows them."""

    path: str
    rows: Sequence[int]
    columns: dict[str, list[str]]
    from_path: set[str] = field(default_factory=set)  # roles that a folder or name has filled

    def error(self, index: int, cause: object) -> StudyError:
        return row_error(self.path, self.rows[index], cause)


def row_error(path: str, row: int, cause: object) -> StudyError:
    return StudyError(f"{path}, row {row}: {cause}")


def _folded(header: str) -> str:
    return re.sub(r"[\s_-]+", " ", composed(header).strip("\ufeff \t\xa0")).casefold()


def _cuts(name: str) -> Iterator[tuple[str, list[str]]]:
    """Into a column and the fields within it. A header may have dots of its own."""
    keys = name.split(".")
    for length in range(len(keys), 0, -1):
        yield ".".join(keys[:length]), keys[length:]


def plain_role(role: str) -> str:
    """The further columns of a joined role are asked for as `text+1`, `text+2` and so on."""
    return role.partition("+")[0]


class Place(NamedTuple):
    positions: list[int]  # several mean that the header is ambiguous
    fields: list[str]


@dataclass(frozen=True)
class Wanted:
    """For each role, the headers that may hold it, best first."""

    headers: Mapping[str, Sequence[str]]
    required: frozenset[str] = frozenset()
    hint: str = ""
    unless: Mapping[str, str] = field(default_factory=dict)  # a role, and one that replaces it
    everything: bool = False  # the other columns will be looked at too

    def locate(self, header: Sequence[str]) -> dict[str, Place]:
        positions: dict[str, list[int]] = {}
        for position, cell in enumerate(header):
            positions.setdefault(_folded(cell), []).append(position)
        found = {}
        for role, names in self.headers.items():
            for column, fields in (cut for name in names for cut in _cuts(name)):
                if alike := positions.get(_folded(column)):
                    found[role] = Place([i for i in alike if header[i] == column] or alike, fields)
                    break
        return found

    def fit(self, header: Sequence[str]) -> int:
        """How well a header suits, by the roles that it names."""
        roles = self.locate(header)
        return len(roles.keys() & self.required) * 100 + len(roles)

    def is_met_by(self, header: Sequence[str]) -> bool:
        return bool(self.required) and self.required <= self.locate(header).keys()

    def _missing(self, path: str, role: str, part: Part) -> StudyError:
        names = " or ".join(map(repr, self.headers[role]))
        present = [
            repr(name[:60])
            for position, cell in enumerate(part.header[:200])
            for name in field_names(cell, part.column(position)[:100]) or [cell]
        ]
        return MissingColumnError(
            f"{path}: there is no column {names} (for {plain_role(role)})"
            f"{part.place and f' in {part.place}'}. "
            f"Its columns are: {listing(present, most=30) or 'none'}. {part.hint or self.hint}"
        )

    def cells(self, path: str, part: Part, is_first: bool) -> dict[str, list[Any]]:
        found, cells = self.locate(part.header), {}
        for role in sorted(self.required - found.keys()):
            raise self._missing(path, role, part)
        for role, (positions, fields) in found.items():
            if self.unless.get(role) in found:
                continue
            if len(positions) > 1:
                names = listing(repr(part.header[i]) for i in positions)
                raise StudyError(
                    f"{path}: the columns {names} could each be {plain_role(role)}. Rename one."
                )
            values = part.column(positions[0])
            if fields:
                values = [field_of(value, fields) for value in values]
                # Only at the start is this a wrong name. Further on, the field is merely rare.
                if is_first and ABSENT in values and all(v in (None, ABSENT) for v in values):
                    raise self._missing(path, role, part)
            cells[role] = values
        return cells


def as_text(value: object, role: str) -> str:
    if type(value) is list and role == "text":  # tokens, sentences or paragraphs
        try:
            return " ".join(value)
        except TypeError:
            return " ".join([as_text(item, role) for item in value])
    if value is None or value is ABSENT or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= 1e15 and role != "date":
            raise ValueError(
                f"{value!r} is stored as a floating-point number, which has lost its last "
                "digits. Export the column as text."
            )
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, str | int | float | Decimal | UUID):
        return str(value)
    inner = field_names("COLUMN", [value]) if isinstance(value, list | dict) else []
    example = "COLUMN.0" if inner == ["COLUMN"] else listing(inner)
    raise ValueError(
        f"expected text or a number, not a {type(value).__name__}."
        + (f" Name one field of the column, as in {example}." if example else "")
    )


def _replace_broken_emoji(cells: list[str]) -> list[str]:
    """JSON can hold half of a surrogate pair, as truncated tweets do; UTF-8 cannot."""
    try:
        "".join(filterfalse(str.isascii, cells)).encode()
    except UnicodeEncodeError:
        return [cell.encode(errors="replace").decode() for cell in cells]
    return cells


def typed_batch(path: str, rows: Sequence[int], columns: Mapping[str, list[Any]]) -> Batch:
    """A batch from cells that may have types."""
    batch = Batch(path, rows, {})
    for role, values in columns.items():
        cells, plain = values, plain_role(role)
        if set(map(type, values)) != {str}:
            cells = []
            try:
                cells.extend(v if type(v) is str else as_text(v, plain) for v in values)
            except (ValueError, RecursionError) as error:
                raise batch.error(len(cells), f"{plain}: {error}") from None
        batch.columns[role] = _replace_broken_emoji(cells)
    return batch
