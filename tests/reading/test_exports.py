"""What Hugging Face, Spark, databases and APIs write gives the same partition as a clean file."""

import bz2
import csv
import gzip
import io
import json
import lzma
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from backports import zstd
from hypothesis import given
from hypothesis import strategies as st

from clean_table import CSV, JSONL, ROWS, TABLE, cells, workbook
from partitioning import manifest_text, split
from support import write_csv, write_jsonl
from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading import json_values
from temporal_degradation.reading.formats import read_table
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import Wanted

pytestmark = pytest.mark.usefixtures("here")
ARROW = pa.Table.from_pandas(TABLE)
PAGES = [ROWS[start : start + 50] for start in range(0, len(ROWS), 50)]
DAYS = pd.to_datetime(TABLE.date)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def long_window(content):
    """Streamed, so that the frame does not give its size and asks for the whole 2 GB."""
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(content) + packer.flush()


def arrow_bytes(write):
    write(sink := io.BytesIO())
    return sink.getvalue()


def arrow_stream(sink):
    with pa.ipc.new_stream(sink, ARROW.schema) as writer:
        writer.write_table(ARROW, 70)


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def read(path, *names, **settings):
    wanted = Wanted({name: (name,) for name in names}, frozenset(names))
    batches = list(read_table(path, Source(**settings), wanted))
    return [[cell for batch in batches for cell in batch.columns[name]] for name in names]


PACKED = {
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "RC_2015-01.zst": long_window(JSONL.encode()),
    "frames.csv.ZST": zstd.compress(CSV[:999].encode()) + zstd.compress(CSV[999:].encode()),
    "a.zip": zipped({"x/a.csv": CSV, "x/README.txt": "Hi", "__MACOSX/x/._a.csv": "\0"}),
    "several.zip": zipped(
        {"a.jl.gz": gzip.compress(lines(ROWS[:70]).encode()), "b.parquet": TABLE[70:].to_parquet()}
    ),
    "a.arrow": arrow_bytes(arrow_stream),
    "a.feather": arrow_bytes(lambda sink: pa.feather.write_feather(ARROW, sink, chunksize=70)),
    "a.parquet.gzip": TABLE.to_parquet(compression="gzip"),
}
LAYOUTS = {
    "a.jl": JSONL,
    "part-00000": CSV,
    "pages.jsonl": lines(
        [{"meta": {}}]
        + [{"data": page, "includes": {"tweets": [ROWS[0] | {"text": "No"}]}} for page in PAGES]
    ),
    "lists.jsonl": lines(PAGES),
    "joined.json": "".join(map(json.dumps, PAGES)),
    "list_of_pages.json": json.dumps(PAGES),
    "indented.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "search.json": json.dumps({"users": [{"id": 1}], "hits": {"total": 9, "hits": ROWS}}),
    "graph.json": json.dumps({"data": {"repository": {"issues": {"nodes": ROWS, "more": False}}}}),
    "by_row.json": TABLE.to_json(orient="index"),
    "by_column.json": TABLE.to_json(),
    "of_lists.json": json.dumps(TABLE.to_dict("list")),
    "with_lists.jsonl": lines(row | {"replies": [row | {"text": "No"}]} for row in ROWS),
}


@pytest.mark.parametrize("name", [*PACKED, *LAYOUTS])
def test_a_format_equals_the_clean_file(clean, name):
    Path(name).write_bytes(PACKED.get(name) or LAYOUTS[name].encode())
    split(source=name)
    assert manifest_text() == clean


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name.endswith(".json")])
def test_a_document_that_is_larger_than_a_row_is_read_in_pieces(clean, name, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 15_000)
    monkeypatch.setattr(json_values, "_CHUNK", 333)
    monkeypatch.setattr(json_values, "BATCH_ROWS", 40)
    Path(name).write_text(LAYOUTS[name])
    split(source=name)
    assert manifest_text() == clean


@pytest.mark.parametrize("name", PACKED)
def test_a_cut_off_file_is_refused(name):
    Path(name).write_bytes(PACKED[name][: len(PACKED[name]) * 2 // 3])
    with pytest.raises(StudyError, match="cut off or damaged"):
        split(source=name)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(VALUES, min_size=1), st.sampled_from([None, 1]), st.integers(1, 90))
def test_a_document_reads_as_the_standard_library_reads_it(monkeypatch, values, indent, chunk):
    monkeypatch.setattr(json_values, "_CHUNK", chunk)
    Path("a.json").write_text(text := json.dumps(values, indent=indent))
    batches = json_values.json_values(json_values.File("a.json"), "utf-8")
    assert [v for _, batch in batches for v in batch] == json.loads(text, parse_int=str)


def test_a_tweet_is_never_passed_over_for_those_that_it_quotes(clean):
    quoted = {"tweets": [row | {"text": "No"} for row in ROWS[:3]]}
    Path("a.jsonl").write_text(lines({"data": row, "includes": quoted} for row in ROWS))
    with pytest.raises(StudyError, match=r"no column .*'data\.text'"):
        split(source="a.jsonl")
    roles = {"id": "id", "text": "text", "target": "label", "date": "date"}
    split(source="a.jsonl", columns={role: f"data.{name}" for role, name in roles.items()})
    assert manifest_text() == clean
    Path("a.jsonl").write_text(
        lines({"data": {"children": [{"data": r} for r in p]}} for p in PAGES)
    )
    split(source="a.jsonl", columns={role: f"data.{name}" for role, name in roles.items()})
    assert manifest_text() == clean


def test_a_list_whose_first_records_lack_a_column_is_never_read_in_part():
    rows = [{"text": "a"}] * 150 + ROWS
    Path("a.jsonl").write_text(lines([{"data": rows}] * 2))
    with pytest.raises(StudyError, match="no column"):
        split(source="a.jsonl")
    assert len(read("a.jsonl", "label", records="data")[0]) == 2 * len(rows)


def test_two_lists_with_the_columns_name_the_setting(clean):
    Path("a.json").write_text(json.dumps({"train": ROWS[:99], "test": ROWS[99:]}))
    with pytest.raises(StudyError, match=r"the lists train, test each have .*`records`"):
        split(source="a.json")
    with pytest.raises(StudyError, match="Did you mean 'test'"):
        split(source="a.json", records=["train", "tets"])
    split(source="a.json", records=["train", "test"])
    assert manifest_text() == clean


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_nested_fields_joined_columns_and_tokens(clean, name):
    nested = [
        {
            "title": row["text"][:4],
            "body": {"tokens": row["text"][5:].split(" ")},
            "user": {"ID": row["id"]},
            "a.b": row["label"],
            "versions": [{"created": row["date"]}, {"created": "2024-01-01"}],
        }
        for row in ROWS
    ]
    write_jsonl(Path("a.jsonl"), nested)
    pq.write_table(pa.Table.from_pylist(nested), "a.parquet")
    columns = {"text": ["title", "body.tokens"], "id": "user.id", "target": "a.b"}
    split(source=name, columns=columns | {"date": "versions.0.created"})
    assert manifest_text() == clean
    assert split(source=name, columns=columns | {"date": "versions.-1.created"}).eval_periods == [
        "2024"
    ]
    with pytest.raises(StudyError, match=r"no column 'versions.0.made'.*'versions.0.created'"):
        split(source=name, columns=columns | {"date": "versions.0.made"})
    with pytest.raises(StudyError, match=r"date: .* as in COLUMN\.0\.created"):
        split(source=name, columns=columns | {"date": "versions"})


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
def test_a_file_without_a_header(clean, name):
    TABLE.to_csv("a.csv", index=False, header=False)
    TABLE.to_csv("a.tsv", index=False, header=False, sep="\t")
    workbook("a.xlsx", {"data": cells()[1:]})
    columns = {"id": 1, "text": 2, "target": 3, "date": 4}
    for settings in ({"columns": columns}, {}):
        with pytest.raises(StudyError, match="`header: false`"):
            split(source=name, **settings)
    split(source=name, columns=columns, header=False)
    assert manifest_text() == clean


def test_what_lies_beside_the_data_is_skipped_but_an_unknown_file_is_not(clean):
    write_csv(Path("d/data/_first.csv"), ROWS[:30])
    write_csv(Path("d/notice.csv"), ROWS[30:60])
    write_jsonl(Path("d/state.json"), ROWS[60:])
    write_csv(Path("d/_temporary/0/part-1.csv"), ROWS)
    Path("d/saved").mkdir()
    for name in ("_SUCCESS", "README.md", "LICENSE", "load.py", "part-00002.csv", "_committed_12"):
        Path("d", name).touch()
    for name in ("state.json", "dataset_info.json", "cache-0a1b.arrow"):
        Path("d/saved", name).write_text("{}")
    for source in ("d", "d/**/*"):
        split(source=source)
        assert manifest_text() == clean
    Path("d/2018.xls").write_bytes(b"\0")
    with pytest.raises(StudyError, match=r"2018\.xls: this format cannot be read"):
        split(source="d")


def test_a_delta_table_is_refused_since_it_holds_deleted_rows():
    write_csv(Path("d/a.csv"), ROWS)
    write_jsonl(Path("d/_delta_log/0.json"), [{}])
    with pytest.raises(StudyError, match="d/ is a Delta table"):
        split(source="d")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("a.sqlite", "sqlite3 -header"), ("a.xml.gz", "read_xml"), ("a.tar.gz", "Unpack it")],
)
def test_another_format_is_told_how_to_be_exported(name, advice):
    Path(name).write_bytes(b"\0")
    with pytest.raises(StudyError, match=advice):
        split(source=name)


@pytest.mark.parametrize(
    ("folders", "columns"),
    [
        (["year", "month"], {}),
        (["year", "month", "day"], {"date": None}),
        (["year"], {}),
        (["date"], {}),
        (["label", "year", "month"], {}),
        (["dt", "label"], {}),
        (["dt"], {"date": "dt"}),
    ],
)
def test_folders_are_columns(folders, columns):
    table = TABLE.assign(date=DAYS.dt.strftime("%Y-%m-01"), label=TABLE.label + " /é")
    table.to_csv("data.csv", index=False)
    settings = {
        "periods": [f"{y}-{m:02}-{y}-{m + 5:02}" for y in (2015, 2016, 2017) for m in (2, 8)][::2]
    }
    split(**settings)
    clean = manifest_text()
    parts = {"year": DAYS.dt.year, "month": DAYS.dt.month, "day": 1, "dt": table.date}
    kept = {*folders, *(["month"] if "year" in folders else [])}
    table = table.assign(**parts)[["id", "text", *sorted(kept | {"label"})]]
    name = "part-00000-b41f07de-2011-4c8e-a6d3-f09b3e7c51aa-{i}.parquet"
    table.to_parquet("run=2003/d", partition_cols=folders, basename_template=name, index=False)
    split(source="run=2003/d", columns=columns, **settings)
    assert manifest_text() == clean


@pytest.mark.parametrize("month", [DAYS.dt.month, DAYS.dt.month * 1.0, DAYS.dt.strftime("%b")])
def test_a_date_in_three_columns_needs_no_key(month):
    TABLE.to_csv("data.csv", index=False)
    quarters = {"periods": ["2015Q2-2016Q1", "2016Q2-2017Q1"]}
    split(**quarters)
    clean = manifest_text()
    apart = TABLE.drop(columns="date").assign(Day=DAYS.dt.day, Month=month, Year=DAYS.dt.year)
    apart.to_csv("data.csv", index=False)
    for columns in ({}, {"date": ["Year", "Month", "Day"]}):
        split(columns=columns, **quarters)
        assert manifest_text() == clean


@pytest.mark.parametrize("frequency", ["D", "M", "Q", "Y", "h"])
def test_a_pandas_period_is_no_number(clean, frequency):
    TABLE.assign(date=DAYS.dt.to_period(frequency)).to_parquet("a.parquet")
    split(source="a.parquet")
    assert manifest_text() == clean


def test_a_period_is_known_before_pandas_is_imported():
    quarter = pd.PeriodIndex(["2016Q1", None], freq="Q-MAR")  # of a fiscal year
    pd.DataFrame({"date": quarter}).to_parquet("a.parquet")
    code = (
        "from temporal_degradation.reading.formats import *;"
        "print(next(read_table('a.parquet', Source(), Wanted({'date': ['date']}))).columns)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "{'date': ['2015Q2', '']}\n"


def test_minus_one_is_no_class_of_hugging_face():
    features = {"info": {"features": {"label": {"names": ["a", "b"], "_type": "ClassLabel"}}}}
    table = pa.table({"label": [0, -1, 1]}, metadata={"huggingface": json.dumps(features)})
    pq.write_table(table, "a.parquet")
    assert read("a.parquet", "label") == [["0", "", "1"]]


@pytest.mark.parametrize(("separator", "column"), [("\t", 0), ("\t", 2), (",", 1), (";", 2)])
def test_stray_quotation_marks_never_join_rows(separator, column):
    rows = [[f"2015-01-{day}", "a b", "c"] for day in range(1, 12)]
    for row in rows:
        row.insert(column, row.pop(1))
    rows[2][column], rows[7][column] = '"a b', 'a 12"'
    header = ["date", "label"]
    header.insert(column, "text")
    Path("a.txt").write_text("\n".join(map(separator.join, [header, *rows])))
    with pytest.raises(StudyError, match=r"row 4: .* up to 9 .*`quoting: false`"):
        read("a.txt", "text")
    assert read("a.txt", "text", quoting=False) == [[row[column] for row in rows]]
    assert len(read("a.txt", "text", quoting=True)[0]) == 6


def test_a_quoted_table_of_large_numbers_is_one_value():
    text = "Budget\n1930 $410,420,000\n1931 $574,870,000"
    Path("a.csv").write_text(f'date,label,text\n2015,1,"{text}"\n')
    assert read("a.csv", "text") == [[text]]


AWKWARD = st.text('ab"\\,\t\nNn', max_size=8).map("x{}y".format)


@given(st.lists(AWKWARD, min_size=1, max_size=6), st.booleans())
def test_doubled_and_escaped_quotation_marks_are_told_apart(texts, escaped):
    texts = [*texts, 'the "best" one']
    style = {"doublequote": False, "escapechar": "\\"} if escaped else {}
    with open("a.csv", "w", newline="") as file:
        rows = [("text", "date"), *((text, "2015") for text in texts)]
        csv.writer(file, quoting=csv.QUOTE_ALL, **style).writerows(rows)
    assert read("a.csv", "text") == [texts]


def test_a_databases_text_format():
    Path("a.tsv").write_text("text\tlabel\na\\tb\\nc\\\\n\t\\N\nd\\\ne\tf\n")
    assert read("a.tsv", "text", "label") == [["a\tb\nc\\n", "d\ne"], ["", "f"]]
    Path("a.csv").write_text("text,label\nC:\\new,\\N\n")
    assert read("a.csv", "text", "label") == [["C:\\new"], [""]]


def test_escapes_that_the_start_does_not_show_name_the_setting():
    Path("a.csv").write_text("text,label\na\\, b,c\n")
    with pytest.raises(StudyError, match=r"row 2: .*`backslash_escapes: true`"):
        read("a.csv", "text")
    assert read("a.csv", "text", backslash_escapes=True) == [["a, b"]]


def test_latex_keeps_its_backslashes():
    formula = r"Schr\"odinger: \nu = \alpha \tau"
    Path("a.tsv").write_text(f"text\tlabel\n{formula}\ta\n")
    assert read("a.tsv", "text") == [[formula]]
    Path("spark.csv").write_text('text,label\n"a \\"b\\" c",a\n\\nu \\alpha,b\n')
    assert read("spark.csv", "text") == [['a "b" c', r"\nu \alpha"]]


def test_postgresql_writes_escapes_without_any_null():
    Path("a.tsv").write_text('text\tlabel\na\\nb \\\\d\tc\n"Go" e\tf\n')
    assert read("a.tsv", "text", quoting=False) == [["a\nb \\d", '"Go" e']]


def test_a_table_from_r_has_row_names_and_bare_missing_values():
    rows = ['"text"\t"label"', '"1"\t"a"\tNA', '"2"\tNA\t"b"', '"3"\t"c\nd"\t"NA"']
    Path("a.txt").write_text("\n".join(rows))
    assert read("a.txt", "text", "label") == [["a", "", "c\nd"], ["", "b", "NA"]]


def test_hives_own_format():
    Path("000000_0").write_text("a, b\x01c\nd, e\x01\\N\n")
    assert read("000000_0", "1", "2", header=False) == [["a, b", "d, e"], ["c", ""]]


def test_a_file_that_lacks_the_columns_of_the_others_can_be_left_out():
    Path("a.zip").write_bytes(zipped({"test.csv": "id,text\n1,a", "train.csv": CSV}))
    with pytest.raises(StudyError, match=r"a\.zip/test\.csv: (?s:.*) unpack the archive"):
        split(source="a.zip")
    shutil.unpack_archive("a.zip", "d")
    with pytest.raises(StudyError, match=r"d/test\.csv: (?s:.*) leave it out of `source`"):
        split(source="d")
