"""A source's dates as a whole, since only the column can tell day-first from month-first."""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import Period
from temporal_degradation.reading.dates import ORDERS, Readings, read_date
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch, row_error

NO_DATE = -1
Value = TypeVar("Value")


class DateColumn:
    """Gives one code to all the dates of a file that mean the same."""

    def __init__(self, source: DatedSource) -> None:
        self._source = source
        self._codes: dict[tuple[str, Readings], int] = {}
        self._first_seen: list[tuple[int, str]] = []

    def encode(self, batch: Batch) -> np.ndarray:
        cells = batch.columns["date"]
        rows = dict(zip(reversed(cells), reversed(batch.rows), strict=True))
        codes = {text: self._code(batch.path, rows[text], text) for text in dict.fromkeys(cells)}
        return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))

    def _code(self, path: str, row: int, text: str) -> int:
        if not text.strip():
            return NO_DATE
        try:
            readings = read_date(text, self._source.date_format)
        except StudyError as error:
            raise row_error(path, row, error) from None
        code = self._codes.setdefault((path, readings), len(self._codes))
        if code == len(self._first_seen):
            self._first_seen.append((row, text))
        return code

    def _orders_by_file(self) -> dict[str, list[int]]:
        if self._source.date_order:
            return defaultdict(lambda: [ORDERS.index(str(self._source.date_order))])
        every = set(range(len(ORDERS)))
        possible = {path: set(every) for path, _ in self._codes}
        for path, readings in self._codes:
            possible[path] &= {order for order in every if readings[order]}
        # In a file that mixes orders, each date stands for itself.
        return {path: sorted(orders or every) for path, orders in possible.items()}

    def interpret(self, meaning: Callable[[Period], Value]) -> list[Value]:
        """The meaning of each code. An unsettled order is an error only where it matters."""
        orders = self._orders_by_file()
        values = []
        for (path, readings), (row, text) in zip(self._codes, self._first_seen, strict=True):
            try:
                found = {meaning(period) for o in orders[path] if (period := readings[o])}
            except StudyError as error:
                raise row_error(path, row, f"the date {text!r} {error}") from None
            if not found:
                cause = f"the date {text!r} is not {self._source.date_order}, as `date_order` says."
                raise row_error(path, row, cause)
            if len(found) > 1:
                either = " or ".join(ORDERS[order] for order in orders[path] if readings[order])
                raise row_error(
                    path,
                    row,
                    f"the date {text!r} can be read {either}, the file does not settle which, and "
                    "the period depends on it. Set `date_order` beside `source` to one of these.",
                )
            values.append(found.pop())
        return values
