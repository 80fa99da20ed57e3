"""The jobs that write the CSV tables."""

import csv
from collections.abc import Iterable, Mapping
from typing import Any

from temporal_degradation.core.files import read_json, replacing, write_text
from temporal_degradation.report.formatting import is_missing
from temporal_degradation.report.latex import td_latex
from temporal_degradation.store.columns import COLUMNS
from temporal_degradation.store.paths import COMPUTED

Row = dict[str, Any]


def collect(name: str, parts: Iterable[Mapping[str, Any]]) -> list[Row]:
    return [row for part in parts for row in part.get(name, [])]


def add_controls(degradation: list[Row], controls: Mapping[str, str]) -> list[Row]:
    """Put the TD of each shuffled control beside that of its task."""

    def key(task: str, row: Row) -> tuple[str, ...]:
        return (task, row["model"], row["metric"], row["axis"], row["convention"])

    computed = {key(row["task"], row): row for row in degradation if row["origin"] == COMPUTED}
    for row in computed.values():
        if row["task"] in controls:
            real = computed[key(controls[row["task"]], row)]
            real |= {f"td_shuffled{end}": row[f"td{end}"] for end in ("", "_low", "_high")}
    return degradation


def audit_columns(rows: list[Row]) -> list[str]:
    """Presets add their own reasons for dropping a row; other tasks have 0 of those."""
    reasons = list(dict.fromkeys(key for row in rows for key in row if key.startswith("dropped_")))
    for row in rows:
        row |= {reason: row.get(reason, 0) for reason in reasons}
    columns = COLUMNS["audit"]
    cut = columns.index("dropped") + 1
    return [*columns[:cut], *reasons, *columns[cut:]]


def _cell(column: str, value: Any) -> Any:
    if is_missing(value):
        return ""
    if isinstance(value, float) and column != "score":
        return round(value, 10) + 0.0  # what lies beyond is rounding error
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # a spreadsheet would run it as a formula
    return value


def _write_csv(name: str, rows: list[Row], output: str) -> None:
    columns = audit_columns(rows) if name == "audit" else COLUMNS[name]
    with replacing(output) as partial, open(partial, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(column, row.get(column)) for column in columns] for row in rows)


def write_table(name: str, parts: list[str], output: str) -> None:
    _write_csv(name, collect(name, map(read_json, parts)), output)


def write_degradation(
    parts: list[str], controls: dict[str, str], marks: dict[str, str], table: str, latex: str
) -> None:
    rows = add_controls(collect("degradation", map(read_json, parts)), controls)
    _write_csv("degradation", rows, table)
    write_text(latex, td_latex(rows, marks))
