"""Dates that are written as one number: packed digits, Excel's serials and epochs."""

import re
from datetime import date, timedelta
from decimal import Decimal

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import YEAR, Period, match_period

NUMBER = re.compile(r"-?\d{1,20}(?:\.\d+)?(?:e\+?\d\d?)?|\d,\d+e\+?\d\d", re.IGNORECASE)
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = date(1970, 1, 1)
# By an epoch's digits: seconds, and their thousandths, millionths and billionths.
_PER_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 15: 10**6, 16: 10**6, 18: 10**9, 19: 10**9}


def month_of(day: date) -> Period:
    return Period.around(day.year * 12 + day.month - 1, "month")


def calendar_month(year: int | str, month: int | str, day: int | str = 1) -> Period | None:
    try:
        return month_of(date(int(year), int(month), int(day)))
    except ValueError:
        return None


def _lost_digits(text: str) -> StudyError:
    return StudyError(
        f"the date {text!r} has lost its last digits, as when a spreadsheet rounds a long number, "
        "and no longer tells the month. Export the dates again from the original, as text."
    )


def _from_epoch(number: int, digits: str) -> Period | None:
    seconds, fraction = divmod(number, _PER_SECOND[len(digits)])
    if len(digits) == 18 and fraction:
        return None  # more likely an id, or .NET's or Windows' ticks, than a time before 2001
    # A round million of seconds is the work of rounding, unless it is some time zone's midnight.
    if not fraction and seconds % 10**6 == 0 and seconds % 1800:
        raise _lost_digits(digits)
    return month_of(_UNIX_EPOCH + timedelta(seconds=seconds))


def _from_whole_number(number: int) -> Period | None:
    digits, packed = str(abs(number)), None
    if number > 0 and re.match(YEAR, digits):
        packed = calendar_month(digits[:4], digits[4:6] or 1, digits[6:8] or 1)
    match len(digits):
        case 4:
            return match_period(digits) if packed else None
        case 5 if number > 0:
            return month_of(_EXCEL_EPOCH + timedelta(days=number))
        case 6 | 8 | 14:
            return packed
        case 10 if packed and digits >= "19":
            return None  # YYYYMMDDHH, or seconds in the 2030s
        case 12 | 17 if packed and digits >= "19":
            return packed
    return _from_epoch(number, digits) if len(digits) in _PER_SECOND else None


def from_number(text: str) -> Period | None:
    if text.isdigit():
        return _from_whole_number(int(text))
    number = Decimal(text.replace(",", "."))
    if (last_place := int(number.as_tuple().exponent)) > 0:  # as in 1.42E+12
        half = 10**last_place // 2
        ends = {_from_whole_number(int(number) + shift) for shift in (1 - half, half - 1)}
        if len(ends) > 1 or None in ends:
            raise _lost_digits(text)
        return ends.pop()
    # Only a serial or an epoch has a fraction.
    is_usable = number == int(number) or len(str(abs(int(number)))) in (5, *_PER_SECOND)
    return _from_whole_number(int(number)) if is_usable else None
