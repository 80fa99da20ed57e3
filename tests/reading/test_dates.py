import random
import re
import uuid
from datetime import UTC, date, datetime, timedelta
from statistics import mode

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import Period, parse_period
from temporal_degradation.reading.dates import read_date
from temporal_degradation.reading.month_names import LANGUAGES
from temporal_degradation.reading.paths import period_in_name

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
    "%Y-%m-%d %H.%M.%S",
    "%Y-%m-%d-%H.%M.%S.%f",
    "%d-%b-%y %I.%M.%S.%f %p",
    "%Y-%m-%d %Hh%M",
    "%b %d, %Y %I %p",
    "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)",
    "%Y-%m-%dT%H:%M+01:00[Europe/Paris]",
    "%G-W%V-%u",
    "%d%b%Y:%H:%M:%S",
    "%I:%M %p ET %a, %d %B %Y",
    "%Y年%m月%d日",
    "%Y. %m. %d.",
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
    for text in (
        seconds,
        f"{seconds}.5",
        *(seconds * 1000**n for n in (1, 2, 3)),
        f"{seconds}123456789",
        serial,
        f"{serial}.75",
    ):
        assert read_date(str(text)) == (month_of(moment),) * 3


@given(moments)
def test_day_and_month_give_both_readings(moment):
    assert read_date(f"{moment:%d.%m.%Y %H:%M}")[0] == month_of(moment)
    assert read_date(f"{moment:%d-%m-%Y %H.%M}")[0] == month_of(moment)
    assert read_date(f"{moment:%m} {moment.day}, {moment:%Y}")[1] == month_of(moment)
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
        "635560000120000000",
        "0001-11-30",
        "2015-W54",
        "5 years ago 2015",
        "Januar bis März 2015",
        "5. siječnja 2015",
    ],
)
def test_unreadable_dates_are_refused(text):
    with pytest.raises(StudyError, match="cannot read the date"):
        read_date(text)


@pytest.mark.parametrize("text", ["1.42E+12", "1,42E+12", "1.5e9", "1420000000000", "2.015E+13"])
def test_a_rounded_number_is_refused(text):
    with pytest.raises(StudyError, match="has lost its last digits"):
        read_date(text)


@given(st.datetimes(datetime(2002, 1, 1), datetime(2029, 12, 31)), st.integers(1, 12))
def test_an_epoch_with_any_digits_left_gives_its_month_or_none(moment, digits):
    try:
        readings = read_date(f"{moment.replace(tzinfo=UTC).timestamp() * 1000:.{digits}E}")
    except StudyError:
        assert digits < 4 or moment.day == 1 or moment.day > 27
    else:
        assert readings[0] == month_of(moment)


@given(moments)
def test_a_week_lies_in_its_iso_year_and_in_the_month_of_most_of_its_days(moment):
    days = [moment + timedelta(day - moment.weekday()) for day in range(7)]
    assert read_date(f"{moment:%G-W%V}")[0] == mode(map(month_of, days))


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_month_names_in_each_language(language):
    for day in (date(2015, month, 21 + month % 7) for month in range(1, 13)):
        for layout in ("long", "d MMM y", "LLLL y"):
            text = format_date(day, layout, language)
            if re.search(r"[^\W\d]{3}", text):  # some short forms are numbers
                assert read_date(text)[0] == month_of(day), text


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("Dienstag, 3. März 2015 um 18:54 Uhr", None),
        ("3. Mrz 2015", None),
        ("mar., 3 de marzo de 2015", None),
        ("1er mars 2015", None),
        ("3. März 15", "%d. %B %y"),
        ("3 марта 2015", "%d %B %Y"),
    ],
)
def test_foreign_dates_as_people_write_them(text, layout):
    assert read_date(text, layout)[0] == parse_period("2015-03")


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
        ("dec2015.csv", "2015"),
        ("corpus_2024/news_2015.csv", "2015"),
        ("2015/news_2024.csv", None),
        ("2015/07/04/a/b.csv", "2015-07"),
        ("dt=2015-07-04/a=1/b=2/c=3/d.csv", "2015-07"),
        ("bucket=2015/a.csv", None),
        ("shard_1999.csv", None),
        ("train-1999-of-2048.parquet", None),
        ("x2015y.csv", None),
    ],
)
def test_period_in_a_file_name(path, period):
    assert period_in_name(path) == period


def test_a_random_name_has_no_year():
    draw = random.Random(0)
    for _ in range(5000):
        name = uuid.UUID(int=draw.getrandbits(128))
        assert period_in_name(f"2015/part-00000-{name}.c000.snappy.parquet") == "2015"
        assert period_in_name(f"{name.hex}-0.parquet") is None
