"""Spans of whole months, and how they are written."""

import re
from dataclasses import dataclass
from functools import lru_cache

from temporal_degradation.core.errors import StudyError

MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
YEAR = r"(?:1\d|2[01])\d\d"
_ONE = rf"({YEAR})(?:\.0|[-_ ]?q([1-4])|[-_/](0?[1-9]|1[0-2]))?"
_PERIOD = re.compile(rf"{_ONE}(?:\s*(?:[-_/–—]|to)\s*{_ONE})?", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Period:
    """Both ends are inclusive, in months since January of year 0."""

    first: int
    last: int

    @classmethod
    def around(cls, month: int, unit: str) -> "Period":
        first = month - month % MONTHS_IN[unit]
        return cls(first, first + MONTHS_IN[unit] - 1)

    @property
    def midpoint(self) -> float:
        """In years."""
        return (self.first + self.last + 1) / 24

    def contains(self, other: "Period") -> bool:
        return self.first <= other.first and other.last <= self.last

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def gap_to(self, evaluation: "Period") -> float:
        """Years by which this period is later than `evaluation`; 0 if it contains it."""
        if self.contains(evaluation):
            return 0.0
        return (self.first + self.last - evaluation.first - evaluation.last) / 24

    def __str__(self) -> str:
        size = next(n for n in MONTHS_IN.values() if self.first % n == (self.last + 1) % n == 0)
        ends = []
        for year, month in (divmod(self.first, 12), divmod(self.last, 12)):
            ends.append(f"{year}" + {12: "", 3: f"Q{month // 3 + 1}", 1: f"-{month + 1:02}"}[size])
        return "-".join(dict.fromkeys(ends))


def _span(year: str, quarter: str | None, month: str | None) -> Period:
    if quarter:
        return Period.around(int(year) * 12 + int(quarter) * 3 - 1, "quarter")
    return Period.around(int(year) * 12 + int(month or 1) - 1, "month" if month else "year")


def match_period(text: str) -> Period | None:
    match = _PERIOD.fullmatch(text.strip())
    if not match:
        return None
    start = _span(*match.groups()[:3])
    end = _span(*match.groups()[3:]) if match[4] else start
    return Period(start.first, end.last) if start.first <= end.first else None


@lru_cache(maxsize=4096)
def parse_period(text: str) -> Period:
    period = match_period(text)
    if period is None:
        raise StudyError(f"{text!r} is not a period. Write 2015, 2015-2016, 2015Q3 or 2015-07.")
    return period
