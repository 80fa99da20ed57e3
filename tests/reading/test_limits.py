"""Input past a limit ends in a message, and not in the machine's memory."""

import gzip
import json
import tracemalloc
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clean_table import ROWS, cells, workbook
from partitioning import split
from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.json_values import json_values
from temporal_degradation.reading.unpacking import File

pytestmark = pytest.mark.usefixtures("here")
MILLION = 1_000_000


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [
        ("a.csv.gz", "", ","),
        ("a.csv.gz", "text,label,date\n", "x"),
        ("a.csv.gz", "text,label,date\n", '"' + "x" * 96 + '\n",'),
        ("a.jsonl.gz", '{"text": "', "x"),
        ("a.json.gz", '[{"text": "', "x"),
    ],
    ids=["header", "line", "lines", "record", "document"],
)
def test_a_small_file_that_unpacks_to_one_huge_row(name, start, repeated):
    piece = gzip.compress((repeated * (MILLION // len(repeated))).encode())
    Path(name).write_bytes(gzip.compress(start.encode()) + piece * 5000)
    with pytest.raises(StudyError, match="16,000,000 characters at most"):
        split(source=name)


def test_a_huge_row_of_parquet():
    table = pa.table({"text": ["x" * 70 * MILLION], "label": ["a"], "date": [2015]})
    pq.write_table(table, "a.parquet", compression="zstd")
    with pytest.raises(StudyError, match="16,000,000 characters at most"):
        split(source="a.parquet")


@pytest.mark.parametrize("start", ["", '{"a": 1}\n{"a": '])
def test_deeply_nested_json(start):
    Path("a.json").write_text(start + "[" * MILLION)
    with pytest.raises(StudyError, match="nested too deeply"):
        split(source="a.json")


def test_a_json_document_takes_less_memory_than_it_has_text(monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 2 * MILLION)
    records = [{"text": "x" * 1000}] * 100_000
    Path("a.json").write_text(json.dumps({"data": records}))
    tracemalloc.start()
    pieces = [
        len(v.get("data", [])) for _, batch in json_values(File("a.json"), "utf-8") for v in batch
    ]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(pieces) == len(records) and peak < 50 * MILLION


def test_json_by_column_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 2 * MILLION)
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", MILLION)
    Path("a.json").write_text(json.dumps({"text": dict(enumerate([ROWS[0]["text"]] * 50_000))}))
    with pytest.raises(StudyError, match="Save it with one record a line"):
        split(source="a.json")


def test_a_stray_cell_in_a_workbook():
    workbook("a.xlsx", {"data": cells(), "notes": [["x"]]})
    book = openpyxl.load_workbook("a.xlsx")
    book["data"]["XFD1048576"].number_format = "0.0"  # a style alone takes no memory
    book["notes"]["DZ1000000"] = "x"
    book.save("a.xlsx")
    with pytest.raises(StudyError, match=r"sheet 'notes' .* column DZ and row 1,000,000"):
        split(source="a.xlsx")
    assert split(source="a.xlsx", sheet="data").eval_periods == ["2015", "2016", "2017"]
