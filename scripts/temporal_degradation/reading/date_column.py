"""A source's dates as a whole, since only the column can tell day-first from month-first."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.periods import Period
from temporal_degradation.reading.dates import ORDERS, Readings, is_missing, is_zero, read_date
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch, row_error

NO_DATE, UNREADABLE = -1, -2
MOST_UNREADABLE = 0.01  # of a file's dates
_HOPELESS = 10_000  # different unreadable dates, after which a file is judged on what was read
_EXAMPLES = 3
_FAR = 120  # months
Value = TypeVar("Value")


class _Unreadable(NamedTuple):
    row: int
    cause: str


class DateColumn:
    """Gives one code to all the dates of a file that mean the same."""

    def __init__(self, source: DatedSource) -> None:
        self._source = source
        self._codes: dict[tuple[str, Readings], int] = {}
        self._first_seen: list[tuple[int, str]] = []
        self._real: set[int] = set()  # codes of some date that is no system's day zero
        self._unreadable: dict[str, dict[str, _Unreadable]] = defaultdict(dict)  # by file and text
        self._written, self._lost = Counter[str](), Counter[str]()  # rows, by file

    def encode(self, batch: Batch) -> np.ndarray:
        path, cells = batch.path, batch.columns["date"]
        rows = dict(zip(reversed(cells), reversed(batch.rows), strict=True))
        codes = {text: self._code(path, rows[text], text) for text in dict.fromkeys(cells)}
        encoded = np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))
        self._written[path] += int((encoded != NO_DATE).sum())
        self._lost[path] += int((encoded == UNREADABLE).sum())
        if len(self._unreadable[path]) > _HOPELESS and self._lost[path] > self._written[path] / 2:
            self.require_readable()
        return encoded

    def _read(self, text: str) -> Readings:
        readings, order = read_date(text, self._source.date_format), self._source.date_order
        if order and not readings[ORDERS.index(order)]:
            raise StudyError(f"the date {text!r} is not {order}, as `date_order` says.")
        return readings

    def _code(self, path: str, row: int, text: str) -> int:
        try:
            readings = self._read(text)
        except StudyError as error:
            if is_missing(text):
                return NO_DATE
            self._unreadable[path].setdefault(text[:60], _Unreadable(row, str(error)))
            return UNREADABLE
        code = self._codes.setdefault((path, readings), len(self._codes))
        if code == len(self._first_seen):
            self._first_seen.append((row, text))
        if code not in self._real and not is_zero(text):
            self._real.add(code)
        return code

    def placeholders(self) -> list[int]:
        """The codes of dates such as 1970-01-01, where they lie far from all the others."""
        months = [next(filter(None, readings)).first for _, readings in self._codes]
        real = {months[code] for code in self._real}
        return [
            code
            for code, month in enumerate(months)
            if code not in self._real and min((abs(month - m) for m in real), default=0) > _FAR
        ]

    def require_readable(self) -> None:
        for path, lost in self._lost.items():
            if lost > MOST_UNREADABLE * self._written[path]:
                row, cause = next(iter(self._unreadable[path].values()))
                raise row_error(
                    path,
                    row,
                    f"{cause}\n{lost:,} of {self._written[path]:,} dates are unreadable. Up to "
                    f"{MOST_UNREADABLE:.0%} of a file's would be dropped with their rows.",
                )

    def notes(self) -> list[str]:
        examples = [
            f"{text!r} ({path}, row {row})"
            for path, found in self._unreadable.items()
            for text, (row, _) in found.items()
        ]
        notes = []
        if lost := self._lost.total():
            rows = "1 row was" if lost == 1 else f"{lost:,} rows were"
            notes.append(f"{rows} dropped for an unreadable date: {listing(examples, _EXAMPLES)}.")
        if zeros := dict.fromkeys(repr(self._first_seen[code][1]) for code in self.placeholders()):
            notes.append(
                f"Rows dated {listing(zeros, _EXAMPLES)} were dropped as having no date: programs "
                "write that day for a missing one, and no other date is within 10 years of it."
            )
        return notes

    def _orders_by_file(self) -> dict[str, list[int]]:
        if self._source.date_order:
            return defaultdict(lambda: [ORDERS.index(str(self._source.date_order))])
        every = set(range(len(ORDERS)))
        possible = {path: set(every) for path, _ in self._codes}
        for path, readings in self._codes:
            possible[path] &= {order for order in every if readings[order]}
        # In a file that mixes orders, each date stands for itself.
        return {path: sorted(orders or every) for path, orders in possible.items()}

    def interpret(self, meaning: Callable[[Period], Value], undated: Value) -> list[Value]:
        """The meaning of each code. An unsettled order is an error only where it matters."""
        orders = self._orders_by_file()
        values = []
        for (path, readings), (row, text) in zip(self._codes, self._first_seen, strict=True):
            try:
                found = {meaning(period) for o in orders[path] if (period := readings[o])}
            except StudyError as error:
                raise row_error(path, row, f"the date {text!r} {error}") from None
            if len(found) > 1:
                either = " or ".join(ORDERS[order] for order in orders[path] if readings[order])
                raise row_error(
                    path,
                    row,
                    f"the date {text!r} can be read {either}, the file does not settle which, and "
                    "the period depends on it. Set `date_order` beside `source` to one of these.",
                )
            values.append(found.pop())
        return [*values, undated, undated]  # the negative codes count from the end
