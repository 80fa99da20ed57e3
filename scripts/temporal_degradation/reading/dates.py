"""From a date as it was written to the months that it can mean."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import YEAR, Period, match_period
from temporal_degradation.reading.date_numbers import NUMBER, calendar_month, from_number, month_of
from temporal_degradation.reading.month_names import find_month

ORDERS = ("day-first", "month-first", "year-first")
# What a date means in each of the orders. None: that order is impossible.
Readings = tuple[Period | None, Period | None, Period | None]

_LONGEST = 100  # characters
_ZONE = r"(?:\s*(?-i:Z|UTC?|GMT|MES?Z|[A-Z]{1,3}T)\b)?(?:\s*[+-]\d\d(?::?\d\d)?)?"
_HALF_DAY = r"\s*[AP]\.?M\b\.?"
_TIME = re.compile(
    r"(?:[T\s,]|\bat\b|(?<=[a-z]\d{4}):){1,6}\d\d?"
    rf"(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|(?<=T\d\d)\d{{4}}|(?={_HALF_DAY}))(?:{_HALF_DAY})?{_ZONE}"
    r"(?:\s*(?:\[.*\]|\([a-z ]*\)|[a-z]+/[a-z_/]+)$)?",
    re.IGNORECASE,
)
# A time with dots looks like a date, so it counts only after a whole one.
_BEFORE_DOTTED_TIME = re.compile(
    r"((?:\w+\W{1,2}){2,3}?\d+),?[ T-]+(?:um |klo? |kl\. )?\d\d?\.\d\d(?:\.\d\d(?:[.,]\d+)?)?"
    rf"(?:{_HALF_DAY}| Uhr)?{_ZONE}",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(rf"({YEAR})[-/.年년 ] ?(\d\d?)(?:[-/.月월 ] ?(\d\d?)[.日일]?|[月월]| *)")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/. ]+(\d\d?)(?:[-/., ]+({YEAR})|[-/.](\d\d))")
_MONTH_AND_YEAR = re.compile(rf"(\d\d?)[-/. ]({YEAR})")
_WEEK = re.compile(rf"({YEAR})[- ]?W(\d\d?)(?:-?([1-7]))?", re.IGNORECASE)
_DOT_NET = re.compile(r"/Date\((-?\d{12,13})(?:[+-]\d{4})?\)/")
# What databases, R, pandas and Go write for no date.
_MISSING = re.compile(
    r"(?:null|none|nil|n/?a|nan|nat|<na>|#n/a|\\n|-+|\?|unknown|0(?:\.0)?|-1|9999-12-31.*|0000-?00-?00.*|00[/.]00[/.]0000.*|0001-01-01.*)?",
    re.IGNORECASE,
)
_ZERO = re.compile(
    r"(?:1970|1900|1753)\D?01\D?01|1969\D?12\D?31|1899\D?12\D?3[01]"
    r"|0?1\D0?1\D(?:1970|1900|1753)|(?:12\D3[01]|3[01]\D12)\D(?:1969|1899)"
)


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.strip()))


def is_zero(text: str) -> bool:
    """The day that Unix, Excel or SQL Server counts from, which also stands for no date."""
    return bool(_ZERO.match(text.strip()))


def _full_year(two_digits: str) -> int:
    """By Excel's rule, since it is Excel that writes them."""
    return int(two_digits) + (2000 if int(two_digits) < 30 else 1900)


def _from_english(text: str) -> Period | None:
    from dateutil import parser

    try:
        # The parser fills in what is missing, which shows when the defaults differ.
        days = {
            parser.parse(text, default=datetime(2000, m, 1), ignoretz=True).date() for m in (1, 2)
        }
    except (ValueError, OverflowError):
        return None
    return month_of(days.pop()) if len(days) == 1 else None


def _from_other_language(text: str) -> Period | None:
    if not (found := find_month(text)):
        return None
    *days, year = sorted(re.findall(r"\d+", f"{found[1]} {found[2]}"), key=len)
    return calendar_month(year, found[0], *days) if len(days) < 2 else None


def _from_words(text: str) -> Period | None:
    if short := re.fullmatch(r"(\d\d?-[^\W\d]{3,4}\.?-)(\d\d)", text):
        text = f"{short[1]}{_full_year(short[2])}"
    if not re.search(rf"(?<!\d){YEAR}(?!\d)", text) or not re.search(r"[^\W\d]{3}", text):
        return None
    return _from_english(text) or _from_other_language(text)


def _from_week(year: str, week: str, weekday: str | None) -> Period | None:
    """A week belongs where its Thursday lies, as ISO has it for years."""
    with suppress(ValueError):
        return month_of(date.fromisocalendar(int(year), int(week), int(weekday or 4)))
    return None


@lru_cache(maxsize=100_000)
def _read_day(text: str) -> Readings:
    if match := _YEAR_LAST.fullmatch(text):
        year = match[3] or _full_year(match[4])
        short = match[4] and len(match[1]) == 2
        return (
            calendar_month(year, match[2], match[1]),
            calendar_month(year, match[1], match[2]),
            calendar_month(_full_year(match[1]), match[2], match[4]) if short else None,
        )
    if NUMBER.fullmatch(text):
        period = from_number(text)
    elif match := _YEAR_FIRST.fullmatch(text):
        period = calendar_month(match[1], match[2], match[3] or 1)
    elif match := _MONTH_AND_YEAR.fullmatch(text):
        period = calendar_month(match[2], match[1])
    elif match := _DOT_NET.fullmatch(text):
        period = from_number(match[1])
    elif match := _WEEK.fullmatch(text):
        period = _from_week(*match.groups())
    elif match := _BEFORE_DOTTED_TIME.fullmatch(text):
        return _read_day(match[1])
    else:
        period = match_period(text) or _from_words(text)
    return period, period, period


def _parsed(text: str, date_format: str) -> datetime:
    try:
        return datetime.strptime(text, date_format)
    except ValueError as error:
        # Python knows the names of months in English alone.
        if found := re.search("%[bB]", date_format) and find_month(text):
            month, before, after = found
            with suppress(ValueError):
                numbered = re.sub("%[bB]", "<%m>", date_format)
                return datetime.strptime(f"{before}<{month}>{after}", numbered)
        raise StudyError(f"the date does not follow `date_format`: {error}") from None


def _by_format(text: str, date_format: str) -> Period:
    day = _parsed(text, date_format)
    if not re.fullmatch(YEAR, str(day.year)):
        raise StudyError(f"the date {text!r} is not in a year from 1000 to 2199.")
    unit = "month" if re.search("%[mbBjcxVUW]", date_format) else "year"
    return Period.around(month_of(day).first, unit)


def read_date(text: str, date_format: str | None = None) -> Readings:
    """A time and its zone are left aside: the day counts as it was written."""
    text = text.strip()[:_LONGEST]
    if date_format:
        return (_by_format(text, date_format),) * 3
    if text.isascii() and text.isdigit() and len(text) <= 20:  # epochs seldom repeat
        readings: Readings = (from_number(text),) * 3
    else:
        readings = _read_day(_TIME.sub("", text).strip())
    if not any(readings):
        names = " Names of months are known in English and most European languages."
        raise StudyError(
            f"cannot read the date {text[:60]!r}. Write it like 2015-07-04, with a year from "
            "1000 to 2199, or set `date_format` beside `source`, such as '%d.%m.%Y'."
            + names
            * bool(re.search(r"[^\W\d]{3}", text) and re.search(YEAR, text))
        )
    return readings


@lru_cache(maxsize=4096)
def from_year_and_month(year: str, month: str) -> str:
    """The year alone, where the month is none. No period is shorter than a month."""
    year, month = (cell.strip().removesuffix(".0") for cell in (year, month))
    if not re.fullmatch(YEAR, year):
        return year
    if re.fullmatch(rf"{year}\D?\d\d", month):
        month = month[-2:]
    try:
        number = round(float(month))
    except (ValueError, OverflowError):
        number = (find_month(month) or (0,))[0]
    return f"{year}-{number:02}" if 1 <= number <= 12 else year
