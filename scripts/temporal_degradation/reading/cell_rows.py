"""Rows of cells under a header, perhaps with a title above it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from temporal_degradation.reading.tables import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Batch,
    Wanted,
    typed_batch,
)

HEADER_WITHIN = 50  # rows


def _fit(wanted: Wanted, cells: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: by the roles it names, then by its width."""
    roles = wanted.locate(cells)
    return len(roles.keys() & wanted.required) * 100 + len(roles), sum(map(bool, cells))


def _batches(
    path: str, rows: Iterable[tuple[int, Sequence[Any]]], positions: dict[str, int]
) -> Iterator[Batch]:
    rows = iter(rows)
    while True:
        numbers, kept, size = [], [], 0
        for number, cells in rows:
            content = "".join(map(str, cells))
            if content and not content.isspace():
                numbers.append(number)
                kept.append(cells)
                size += len(content)
                if len(kept) == BATCH_ROWS or size > BATCH_CHARACTERS:
                    break
        if not kept:
            return
        columns = {role: [cells[i] for cells in kept] for role, i in positions.items()}
        yield typed_batch(path, numbers, columns)
