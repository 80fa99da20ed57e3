"""One pass over a source: a few numbers a row stay in memory, and the text goes to disk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.hashing import hash_strings, lottery, normalised
from temporal_degradation.core.labels import composed, loose_spelling
from temporal_degradation.partition.settings import Partitioning
from temporal_degradation.reading.date_column import NO_DATE, UNREADABLE, DateColumn
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch

TRAIN, DEV, TEST = range(3)
KEPT = 0
NO_SPLIT = {"columns": {"split": None}}
_SIDE_OF_NAME = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), DEV),
    **dict.fromkeys(("test", "testing"), TEST),
}
_SIDE_OF_TENTH = np.array([TEST] * 2 + [DEV] + [TRAIN] * 7, np.int8)


@dataclass
class Catalogue:
    """Each array has an entry for every row read."""

    key: np.ndarray  # hash of the normalised text
    unit: np.ndarray  # hash of the group, or else the key
    content: np.ndarray  # hash of the id, text, target and group
    date: np.ndarray  # code in `dates`
    label: np.ndarray  # position in `labels`
    side: np.ndarray
    fate: np.ndarray  # KEPT, or a position in `reasons`
    ids: pa.ChunkedArray
    dates: DateColumn
    labels: list[str]
    written_labels: dict[str, set[str]]  # by file, before `labels` renamed any
    reasons: list[str]
    has_given_split: bool
    spool: IO[bytes]

    def drop(self, rows: np.ndarray, reason: str) -> None:
        """Mark rows, given as a mask. A row keeps the first reason that it got."""
        if reason not in self.reasons:
            self.reasons.append(reason)
        self.fate[rows & (self.fate == KEPT)] = self.reasons.index(reason)

    def texts(self) -> Iterator[tuple[int, pa.RecordBatch]]:
        """The texts and targets in batches, each with the position of its first row."""
        self.spool.seek(0)
        start = 0
        for batch in pa.ipc.open_stream(self.spool):
            yield start, batch
            start += len(batch)


def side_by_hash(units: np.ndarray) -> np.ndarray:
    return np.asarray(_SIDE_OF_TENTH[lottery(units, "side") % 10])


def _encode(cells: list[str], codes: dict[str, int]) -> np.ndarray:
    for cell in dict.fromkeys(cells):
        codes.setdefault(cell, len(codes))
    return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))


def _given_sides(batch: Batch) -> np.ndarray:
    cells = batch.columns["split"]
    sides = {cell: _SIDE_OF_NAME.get(cell.strip().lower()) for cell in dict.fromkeys(cells)}
    for cell, side in sides.items():
        if side is None:
            raise batch.error(
                cells.index(cell),
                f"the split is {cell!r}, not train, dev or test. To ignore the column, "
                "set `columns: {split: null}`.",
            ).mended_by(NO_SPLIT, f"its value {cell[:40]!r} is not train, dev or test")
    return np.array([sides[cell] for cell in cells], np.int8)


def _refuse_uneven_files(roles_by_file: Mapping[str, set[str]]) -> None:
    for role in ("group", "split"):
        lacking = [path for path, roles in roles_by_file.items() if role not in roles]
        if 0 < len(lacking) < len(roles_by_file):
            raise StudyError(
                f"{listing(lacking)}: there is no column for {role}, but other files have one. "
                f"Add it, or ignore it everywhere with `columns: {{{role}: null}}`."
            ).mended_by({"columns": {role: None}}, "only some of the files have that column")


def build_catalogue(batches: Iterable[Batch], source: DatedSource, spool: IO[bytes]) -> Catalogue:
    """A source that is no task is a corpus, which has no targets."""
    kind, renamed = (source.kind, source.labels) if isinstance(source, Partitioning) else (None, {})
    schema = pa.schema(
        [("text", pa.string()), ("target", kind.target_type() if kind else pa.string())]
    )
    dates, parts, ids = DateColumn(source), defaultdict(list), []
    labels = {"": 0}
    reasons = {"": KEPT, "empty_text": 1, "no_label": 2, "no_date": 3, "unreadable_date": 4}
    roles_by_file: dict[str, set[str]] = {}
    written_labels: dict[str, set[str]] = defaultdict(set)
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(spool, schema, options=options) as writer:
        for batch in batches:
            roles_by_file[batch.path] = set(batch.columns)
            blank = [""] * len(batch.rows)
            text, target, group = (
                [composed(cell).strip() for cell in batch.columns.get(role, blank)]
                for role in ("text", "target", "group")
            )
            row_id = list(map(str.strip, batch.columns.get("id", blank)))
            if kind and kind.has_labels:
                written_labels[batch.path].update(target)
            target = kind.read_targets(target, renamed) if kind else target
            parts["label"].append(_encode(target if kind and kind.has_labels else blank, labels))
            if len(labels) > limits.LABELS + 1:
                raise StudyError(
                    f"{batch.path}: the target has over {limits.LABELS:,} distinct labels, which "
                    "is the limit. Is it the right column, or is the task summarization?"
                )
            key, date = hash_strings(map(normalised, text)), dates.encode(batch)
            unit = key
            if any(group):  # two spellings of one group must not end up on two sides
                unit = np.where(_filled(group), hash_strings(map(loose_spelling, group)), key)
            fate = _encode(batch.columns.get("drop", blank), reasons)
            fate[(fate == KEPT) & (date == UNREADABLE)] = reasons["unreadable_date"]
            fate[(fate == KEPT) & ~_filled(text)] = reasons["empty_text"]
            if "target" in batch.columns:
                fate[(fate == KEPT) & ~_filled(target)] = reasons["no_label"]
            fate[(fate == KEPT) & (date == NO_DATE)] = reasons["no_date"]
            given = "split" in batch.columns
            side = _given_sides(batch) if given else side_by_hash(unit)
            content = hash_strings(map("\0".join, zip(row_id, text, target, group, strict=True)))
            for name, array in zip(
                ("key", "unit", "content", "date", "side", "fate"),
                (key, unit, content, date, side, fate),
                strict=True,
            ):
                parts[name].append(array)
            ids.append(pa.array(row_id, pa.string()))
            writer.write_batch(pa.record_batch([text, target], schema=schema))
    if not ids:
        raise StudyError(f"{listing(source.source)}: there are no rows.")
    dates.require_readable()
    _refuse_uneven_files(roles_by_file)
    arrays = {name: np.concatenate(chunks) for name, chunks in parts.items()}
    undated = np.isin(arrays["date"], dates.placeholders())
    arrays["date"][undated] = NO_DATE
    arrays["fate"][undated & (arrays["fate"] == KEPT)] = reasons["no_date"]
    # Labels are numbered in alphabetical order, so that the order of the rows leaves no trace.
    rank = {label: position for position, label in enumerate(sorted(labels))}
    arrays["label"] = np.array([rank[label] for label in labels], np.int32)[arrays["label"]]
    return Catalogue(
        **arrays,
        ids=pa.chunked_array(ids),
        dates=dates,
        labels=list(rank),
        written_labels=written_labels,
        reasons=list(reasons),
        has_given_split=any("split" in roles for roles in roles_by_file.values()),
        spool=spool,
    )


def _filled(cells: list[str]) -> np.ndarray:
    return np.fromiter(map(bool, cells), bool, len(cells))
