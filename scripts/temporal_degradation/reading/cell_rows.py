"""Rows of cells under a header, perhaps with a title above it."""

import re
from collections.abc import Sequence
from typing import Any

from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import Part, Wanted

HEADER_WITHIN = 50  # rows
SQL_NULL = r"\N"


def header_fit(wanted: Wanted, cells: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: by the roles it names, then by its width."""
    return wanted.fit(cells), sum(map(bool, cells))


def numbered_header(width: int) -> list[str]:
    return [str(number) for number in range(1, width + 1)]


def header_hint(header: Sequence[str], source: Source, wanted: Wanted) -> str:
    asks_by_number = any(name.isdigit() for names in wanted.headers.values() for name in names)
    looks_like_data = any(re.search(r"\d{4}", cell) or len(cell) > 40 for cell in header)
    if source.header and (asks_by_number or looks_like_data):
        return (
            f"{wanted.hint} If the file has no row of column names, set `header: false` beside "
            "`source`: its columns are then '1', '2' and so on."
        )
    return ""


def part_of_rows(numbers: list[int], rows: list[list[Any]], header: list[str], hint: str) -> Part:
    def column(position: int) -> list[Any]:
        # Only an unnamed column at the end can be missing from a row.
        cells = [row[position] for row in rows] if header[position].strip() else [""] * len(rows)
        return ["" if cell == SQL_NULL else cell for cell in cells] if SQL_NULL in cells else cells

    return Part(numbers, header, column, hint)
