"""One small table with awkward values, and its partition from a clean CSV file."""

from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from partitioning import manifest_text, split
from support import drifting_rows

LABELS = ["NA", "None", "007", "1"]
ROWS = [
    {
        "id": str(1234567890123456789 + i),
        "text": row["text"] + ' é, "so";\nok',
        "label": LABELS[i % 4],
        "date": row["date"],
    }
    for i, row in enumerate(drifting_rows(count=60))
]
TABLE = pd.DataFrame(ROWS)
CSV = TABLE.to_csv(index=False)
JSONL = TABLE.to_json(orient="records", lines=True)


def workbook(path, sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def cells():
    return [list(TABLE), *([*row[:3], date.fromisoformat(row[3])] for row in TABLE.values)]


@pytest.fixture
def clean(here):
    Path("data.csv").write_text(CSV)
    split()
    return manifest_text()
