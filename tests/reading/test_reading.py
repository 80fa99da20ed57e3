"""Files as people save them give the same partitions as a clean one, or a message."""

import gzip
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from clean_table import CSV, JSONL, LABELS, ROWS, TABLE, cells, workbook
from partitioning import manifest_text, rows_of, split
from support import drifting_rows, write_csv, write_jsonl
from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError

pytestmark = pytest.mark.usefixtures("here")


def redated(layout):
    return TABLE.assign(date=pd.to_datetime(TABLE.date).dt.strftime(layout)).to_csv(index=False)


TEXT_VARIANTS = {
    "bom.csv": "\ufeff" + CSV,
    "semicolons.csv": TABLE.to_csv(index=False, sep=";"),
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t"),
    "crlf.csv": TABLE.to_csv(index=False, lineterminator="\r\n"),
    "title.csv": 'Export, "draft\n\nsep=,\n' + CSV,
    "empty_rows.csv": CSV.replace("\n1234", "\n\n,,,\n1234") + "\n\n",
    "headers.CSV": CSV.replace("id,text,label,date", "ID, Text ,LABEL,Date "),
    "index_column.csv": TABLE.to_csv(),
    "day_first.csv": redated("%d/%m/%Y"),
    "month_first.csv": redated("%m/%d/%Y"),
    "lines.jsonl": JSONL,
    "lines.json": JSONL,
    "numbers.jsonl": "".join(
        json.dumps(
            row
            | {"id": int(row["id"])}
            | ({"label": 1} if row["label"] == "1" and i % 8 == 3 else {})
        )
        + "\n\n"
        for i, row in enumerate(ROWS)
    ),
    "array.json": json.dumps(ROWS),
    "pretty.json": json.dumps({"data": ROWS}, indent=2),
    "pandas.json": TABLE.to_json(),
}
OTHER_VARIANTS = {
    "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "packed.jsonl.gz": lambda path: path.write_bytes(gzip.compress(JSONL.encode())),
    "typed.parquet": TABLE.assign(
        id=TABLE.id.astype("int64"), date=pd.to_datetime(TABLE.date)
    ).to_parquet,
    "book.xlsx": lambda path: workbook(
        path, {"notes": [["Hi"]], "data": [["Title"], [], *cells(), []]}
    ),
}


@pytest.mark.parametrize("name", [*TEXT_VARIANTS, *OTHER_VARIANTS])
def test_variant_equals_the_clean_file(clean, name):
    if name in TEXT_VARIANTS:
        Path(name).write_bytes(TEXT_VARIANTS[name].encode())
    else:
        OTHER_VARIANTS[name](Path(name))
    split(source=name)
    assert manifest_text() == clean


def test_labels_and_ids_stay_as_written(clean):
    manifest = split()
    assert set(manifest.labels) == set(LABELS)
    assert set(rows_of(manifest.test("2015")).id) < set(TABLE.id)


def test_a_file_a_year_as_glob_list_or_folder(clean):
    for year, rows in TABLE.groupby(TABLE.date.str[:4]):
        write = write_csv if year == "2016" else write_jsonl
        path = Path(f"years/news_{year}.{'csv' if year == '2016' else 'jsonl'}")
        write(path, rows.drop(columns="date").to_dict("records"))
    Path("years/.DS_Store").write_bytes(b"\0")
    for source in (
        "years/news_*",
        "years",
        ["years/*.jsonl", "years/news_2016.csv", "years/*.csv"],
    ):
        split(source=source)
        assert manifest_text() == clean


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_name_the_setting(clean, encoding):
    Path("data.csv").write_bytes(CSV.encode(encoding))
    with pytest.raises(StudyError, match=r"data\.csv, row \d.*`encoding`"):
        split()
    split(encoding=encoding)
    assert manifest_text() == clean


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,label,date\na,b,2015\n"cut', "a.csv, row 3: a quoted value does not end"),
        ("a.csv", "text,label,date\na,b,2015\nc,d", "row 3: 2 values for 3 columns"),
        ("a.csv", "text,label,date\na,b,c,2015\n", "row 2: 4 values for 3 columns"),
        ("a.csv", 'text,label,date\n"a\nb",c,2015\nd,e,soon', "row 4: cannot read the date 'soon'"),
        ("a.csv", "body,label,date\na,b,2015\n", "no column 'text'.*'body', 'label', 'date'"),
        ("a.csv", "text,label\na,b\n", "no column 'date'"),
        ("a.csv", "text,Label,LABEL,date\na,b,c,2015\n", "could each be target"),
        ("a.csv", "text,label,date,split\na,b,2015,x\n", "row 2: the split is 'x'"),
        ("a.csv", "text,label,date\na,Yes,2015\nb,yes,2015", "'Yes' and 'yes' look like one label"),
        ("a.csv", "text,label,date\na,1,2015\nb,1.0,2015", "'1' and '1.0' look like one label"),
        ("a.csv", "text,label,date\na,Ｙes.,2015\nb,Yes,2015", "look like one label"),
        ("a.csv", "", "the file is empty"),
        ("a.csv", "text,label,date\n", "there are no rows"),
        ("a.jsonl", '{"text": "a", "label": 1, "date": 2015}\n{"te', "row 2: the JSON is cut off"),
        ("a.jsonl", '{"text": "a", "label": [1, 2], "date": 2015}', "row 1: target: expected text"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:900], r"row \d+: the file is cut off"),
        ("a.parquet", TABLE.to_parquet()[:900], "cut off or damaged"),
        ("a.xlsx", b"PK\3\4", "cut off or damaged"),
        ("a.docx", "", "this format cannot be read. Export the rows as CSV"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_and_nothing_is_lost(clean, name, content, message):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(StudyError, match=message):
        split(source=name)
    assert manifest_text() == clean


def test_date_order_is_needed_only_where_the_period_depends_on_it():
    rows = [row | {"date": f"0{1 + i // 2 % 2}/07/2015"} for i, row in enumerate(drifting_rows())]
    write_csv(Path("data.csv"), rows)
    assert split().eval_periods == ["2015"]
    with pytest.raises(StudyError, match=r"row 2: the date '01/07/2015'.*`date_order`"):
        split(periods="month")
    assert split(periods="month", date_order="day-first").eval_periods == ["2015-07"]
    assert split(periods="month", date_order="month-first").eval_periods == ["2015-01", "2015-02"]


def test_two_digit_years_could_come_first(clean):
    Path("data.csv").write_text(redated("%y/%m/%d"))
    with pytest.raises(StudyError, match=r"day-first or year-first.*`date_order`"):
        split()
    split(date_order="year-first")
    assert manifest_text() == clean
    Path("data.csv").write_text(redated("%m/%d/%y"))
    split()
    assert manifest_text() == clean


def test_a_name_dates_a_file_only_where_that_is_plainly_meant():
    write_csv(Path("dump_2025.csv"), TABLE.rename(columns={"date": "published"}).to_dict("records"))
    with pytest.raises(StudyError, match="every row would be dated 2025"):
        split(source="dump_2025.csv")
    write_csv(Path("dump_2024.csv"), ROWS)
    with pytest.raises(StudyError, match=r"dump_2025\.csv: there is no column 'date', but other"):
        split(source="dump_*")
    assert split(source="dump_*", columns={"date": None}).eval_periods == ["2024", "2025"]


def test_a_spreadsheets_error_is_no_label():
    write_csv(Path("data.csv"), [ROWS[0] | {"label": "#N/A"}, *ROWS[1:]])
    assert split().fates["2015"]["no_label"] == 1


def test_years_are_too_coarse_for_months():
    write_csv(Path("data.csv"), [row | {"date": "2015"} for row in ROWS])
    with pytest.raises(StudyError, match="too coarse"):
        split(periods="month")


def test_a_workbook_with_several_data_sheets_names_the_setting(clean):
    header, *rows = cells()
    workbook("a.xlsx", {"one": [header, *rows[:90]], "two": [header, *rows[90:]]})
    with pytest.raises(StudyError, match="`sheet`"):
        split(source="a.xlsx")
    split(source="a.xlsx", sheet=["one", "two"])
    assert manifest_text() == clean


def test_a_merged_cell_holds_for_all_its_rows(clean):
    workbook("a.xlsx", {"data": cells()})
    book = openpyxl.load_workbook("a.xlsx")
    book["data"].merge_cells("D2:D61")
    book.save("a.xlsx")
    split(source="a.xlsx")
    assert manifest_text() == clean


def test_an_id_that_a_spreadsheet_rounded_is_refused():
    workbook("a.xlsx", {"data": [list(TABLE), [1.2345678901234568e18, "a", "b", 2015]]})
    with pytest.raises(StudyError, match=r"row 2: id: .* lost its last digits"):
        split(source="a.xlsx")


def test_quotation_marks_can_be_plain_text():
    lines = [f'"Go" {row["text"]}\t{row["label"]}\t2015' for row in drifting_rows()]
    Path("a.tsv").write_text("\n".join(["text\tlabel\tdate", *lines]))
    with pytest.raises(StudyError, match="quoting: false"):
        split(source="a.tsv")
    assert (
        rows_of(split(source="a.tsv", quoting=False).test("2015"))
        .text.str.startswith('"Go" ')
        .all()
    )


def test_half_an_emoji_is_no_error():
    write_jsonl(Path("a.jsonl"), [row | {"text": row["text"] + "\ud83d"} for row in ROWS])
    assert rows_of(split(source="a.jsonl").test("2015")).text.str.endswith("ok?").all()


@pytest.mark.parametrize("write", [write_csv, write_jsonl])
def test_an_oversized_row_is_refused(write):
    path = Path("a.csv" if write is write_csv else "a.jsonl")
    write(path, [ROWS[0], ROWS[1] | {"text": "x" * (limits.ROW_CHARACTERS + 1)}])
    with pytest.raises(StudyError, match="16,000,000 characters at most"):
        split(source=str(path))


def test_too_many_periods_are_refused():
    write_csv(Path("data.csv"), [ROWS[0] | {"date": year} for year in range(1600, 2001)])
    with pytest.raises(StudyError, match=r"401 periods.*the limit is 300"):
        split()


@pytest.mark.parametrize("date_format", [None, "%Y-%m-%d"])
def test_missing_dates_and_a_few_unreadable_ones_are_dropped(date_format):
    rows = drifting_rows(count=100)
    missing = [
        "NULL",
        "NA",
        "\\N",
        "0000-00-00",
        "0000-00-00 00:00:00",
        "NaT",
        "0001-01-01T00:00:00Z",
    ]
    for row, written in zip(rows, ["0001-11-30", "soon", *missing], strict=False):
        row["date"] = written
    write_csv(Path("data.csv"), rows)
    manifest = split(date_format=date_format)
    assert manifest.fates["outside"] == {"no_date": len(missing), "unreadable_date": 2}
    assert manifest.notes == [
        "2 rows were dropped for an unreadable date: "
        "'0001-11-30' (data.csv, row 2), 'soon' (data.csv, row 3)."
    ]
    write_csv(Path("data.csv"), [*rows, rows[1]])
    with pytest.raises(StudyError, match=r"row 2: (?s:.*)3 of 294 dates are unreadable"):
        split(date_format=date_format)


@pytest.mark.parametrize("zero", ["1970-01-01 00:00:00", "1/1/1900", "1899-12-30"])
def test_a_systems_day_zero_is_no_period_unless_other_dates_are_near(zero):
    undated = [row | {"date": zero} for row in drifting_rows([2001])]
    write_csv(Path("data.csv"), drifting_rows() + undated)
    manifest = split()
    assert manifest.fates["outside"] == {"no_date": 200} and zero in manifest.notes[0]
    write_csv(Path("data.csv"), drifting_rows([1905, 1980]) + undated)
    assert len(split().eval_periods) == 3
