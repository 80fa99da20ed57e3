"""From a date as it was written to the months that it can mean."""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import YEAR, Period, match_period

ORDERS = ("day-first", "month-first", "year-first")
# What a date means in each of the orders. None: that order is impossible.
Readings = tuple[Period | None, Period | None, Period | None]

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e\+?\d+)?", re.IGNORECASE)
_TIME = re.compile(
    r"(?:[T\s,]|\bat\b)+\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?|(?<=T\d\d)\d{4})(?:\s*[AP]\.?M\b\.?)?"
    r"(?:\s*(?-i:Z|UTC?|GMT|[A-Z]{1,3}T)\b)?(?:\s*[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(rf"({YEAR})[-/. ](\d\d?)[-/. ](\d\d?)")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/. ]+(\d\d?)(?:[-/. ]+({YEAR})|[-/.](\d\d))")
_MONTH_AND_YEAR = re.compile(rf"(\d\d?)[-/.]({YEAR})")
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = date(1970, 1, 1)


def _month_of(day: date) -> Period:
    return Period.around(day.year * 12 + day.month - 1, "month")


def _calendar(year: int | str, month: str, day: str = "1") -> Period | None:
    try:
        return _month_of(date(int(year), int(month), int(day)))
    except ValueError:
        return None


def _from_number(text: str) -> Period | None:
    number = float(text)
    if abs(number) >= 1e14:
        return None
    digits = str(abs(int(number)))
    packed = None
    if number.is_integer() and number > 0 and re.match(YEAR, digits):
        packed = _calendar(digits[:4], digits[4:6] or "1", digits[6:8] or "1")
    match len(digits):
        case 4:
            return match_period(digits) if packed else None
        case 5 if number > 0:
            return _month_of(_EXCEL_EPOCH + timedelta(days=number))
        case 6 | 8 | 14:
            return packed
        case 10 if packed and digits >= "19":
            return None  # YYYYMMDDHH, or seconds in the 2030s
        case 12 if packed and digits >= "19":
            return packed
        case 9 | 10:
            return _month_of(_UNIX_EPOCH + timedelta(seconds=number))
        case 12 | 13:
            return _month_of(_UNIX_EPOCH + timedelta(milliseconds=number))
    return None


def _full_year(two_digits: str) -> int:
    """By Excel's rule, since it is Excel that writes them."""
    return int(two_digits) + (2000 if int(two_digits) < 30 else 1900)


def _from_words(text: str) -> Period | None:
    from dateutil import parser

    if short := re.fullmatch(r"(\d\d?-[a-z]{3}-)(\d\d)", text, re.IGNORECASE):
        text = f"{short[1]}{_full_year(short[2])}"
    if not re.search(rf"(?<!\d){YEAR}(?!\d)", text) or not re.search(r"[A-Za-z]{3}", text):
        return None
    try:
        # The parser fills in what is missing, which shows when the defaults differ.
        days = {parser.parse(text, default=datetime(2000, m, 1)).date() for m in (1, 2)}
    except (ValueError, OverflowError):
        return None
    return _month_of(days.pop()) if len(days) == 1 else None


@lru_cache(maxsize=100_000)
def _read_day(text: str) -> Readings:
    if match := _YEAR_LAST.fullmatch(text):
        year = match[3] or _full_year(match[4])
        short = match[4] and len(match[1]) == 2
        return (
            _calendar(year, match[2], match[1]),
            _calendar(year, match[1], match[2]),
            _calendar(_full_year(match[1]), match[2], match[4]) if short else None,
        )
    if match := _YEAR_FIRST.fullmatch(text):
        period = _calendar(*match.groups())
    elif match := _MONTH_AND_YEAR.fullmatch(text):
        period = _calendar(match[2], match[1])
    elif _NUMBER.fullmatch(text):
        period = _from_number(text)
    else:
        period = match_period(text) or _from_words(text)
    return period, period, period


def read_date(text: str, date_format: str | None = None) -> Readings:
    """A time and its zone are left aside: the day counts as it was written."""
    text = text.strip()
    if date_format:
        try:
            day = datetime.strptime(text, date_format)
        except ValueError as error:
            raise StudyError(f"the date does not follow `date_format`: {error}") from None
        unit = "month" if re.search("%[mbBjcx]", date_format) else "year"
        return (Period.around(_month_of(day).first, unit),) * 3
    readings = _read_day(_TIME.sub("", text).strip())
    if not any(readings):
        raise StudyError(
            f"cannot read the date {text[:60]!r}. Write it like 2015-07-04, with a year from "
            "1000 to 2199, or set `date_format` beside `source`, such as '%d.%m.%Y'."
        )
    return readings


def period_in_name(path: str) -> str | None:
    """The one period in a file's name or, failing that, in the nearest folder's."""
    pattern = rf"(?<!\d){YEAR}(?:[-_]{YEAR}|[-_]?[Qq][1-4]|[-_](?:0[1-9]|1[0-2]))?(?!\d)"
    for part in reversed(Path(path).parts[-3:]):
        if found := set(re.findall(pattern, part)):
            return found.pop() if len(found) == 1 else None
    return None
