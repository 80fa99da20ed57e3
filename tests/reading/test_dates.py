from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import Period, parse_period
from temporal_degradation.reading.dates import period_in_name, read_date

FORMATS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%dT%H:%M:%S.%fZ",
    "%Y-%m-%d %H:%M:%S-05:00",
    "%Y-%m-%d %H:%M UTC",
    "%Y%m%d",
    "%Y%m%dT%H%M%SZ",
    "%Y%m%d%H%M%S",
    "%a %b %d %H:%M:%S +0000 %Y",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%B %d, %Y",
    "%B %d, %Y at %I:%M %p",
    "%d %B %Y",
    "%d-%b-%y",
    "%B %Y",
    "%m/%Y",
]
moments = st.datetimes(datetime(1975, 1, 1), datetime(2029, 12, 31))


def month_of(moment):
    return parse_period(f"{moment:%Y-%m}")


@pytest.mark.parametrize("layout", FORMATS)
@given(moment=moments)
def test_every_spelling_gives_the_month(layout, moment):
    for text in (moment.strftime(layout), f" {moment.strftime(layout).upper()} "):
        assert read_date(text) == (month_of(moment),) * 3


@given(st.datetimes(datetime(2002, 1, 1), datetime(2029, 12, 31)))
def test_epochs_and_excel_serials(moment):
    seconds = int(moment.replace(tzinfo=UTC).timestamp())
    serial = (moment.date() - date(1899, 12, 30)).days
    for text in (seconds, f"{seconds}.5", seconds * 1000, serial, f"{serial}.75"):
        assert read_date(str(text)) == (month_of(moment),) * 3


@given(moments)
def test_day_and_month_give_both_readings(moment):
    assert read_date(f"{moment:%d.%m.%Y %H:%M}")[0] == month_of(moment)
    assert read_date(f"{moment.month}/{moment.day}/{moment:%y}")[1] == month_of(moment)


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "2015-13-01",
        "2015-02-30",
        "31/31/2015",
        "July 4",
        "123",
        "2015.5",
        "1e400",
        "2015070412",
        "617342893912345600",
    ],
)
def test_unreadable_dates_are_refused(text):
    with pytest.raises(StudyError, match="cannot read the date"):
        read_date(text)


def test_date_format_settles_anything():
    assert read_date("15-07-04", "%y-%m-%d")[0] == parse_period("2015-07")


@given(st.integers(1900 * 12, 2050 * 12), st.integers(0, 200))
def test_a_period_survives_being_written(first, length):
    period = Period(first, first + length)
    assert parse_period(str(period)) == period


@pytest.mark.parametrize(
    ("varied", "evaluation", "gap"),
    [
        ("2014-2015", "2015", 0),
        ("2014-2015", "2017", -2.5),
        ("2015-07", "2015-01", 0.5),
        ("2015Q4", "2015", 0.375),
    ],
)
def test_gaps(varied, evaluation, gap):
    assert parse_period(varied).gap_to(parse_period(evaluation)) == gap


@pytest.mark.parametrize(
    ("path", "period"),
    [
        ("news_2015.csv", "2015"),
        ("2009_2010.dev.scores", "2009_2010"),
        ("2015/a.csv", "2015"),
        ("2015_v2019.csv", None),
    ],
)
def test_period_in_a_file_name(path, period):
    assert period_in_name(path) == period
