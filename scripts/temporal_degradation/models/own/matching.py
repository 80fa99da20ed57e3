"""Match a file of predictions to a test set, by id."""

from collections import Counter
from collections.abc import Iterable

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.reading.formats import read_table
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import Wanted
from temporal_degradation.store.samples import Texts

_COLUMNS = Wanted({"id": ("id",), "prediction": ("prediction",)}, frozenset({"id", "prediction"}))


def read_predictions(path: str, encoding: str, test: Texts, covered: Iterable[Texts]) -> list[str]:
    """The file must hold each row of the `covered` test sets once, and nothing else."""
    awaited = Counter(row_id for sample in covered for row_id in sample.ids())
    found: dict[str, str] = {}
    # Rows that a stray quotation mark has joined show as missing ids.
    for batch in read_table(path, Source(encoding=encoding, quoting=True), _COLUMNS):
        pairs = zip(map(str.strip, batch.columns["id"]), batch.columns["prediction"], strict=True)
        for index, (row_id, prediction) in enumerate(pairs):
            if row_id not in awaited:
                raise batch.error(
                    index, f"the id {row_id!r} is extra: the test set has no such row."
                )
            if not awaited[row_id]:
                raise batch.error(index, f"the id {row_id!r} is repeated.")
            if found.setdefault(row_id, prediction) != prediction:
                raise batch.error(
                    index, f"two periods share the id {row_id!r}. Use a file for each {{eval}}."
                )
            awaited[row_id] -= 1
    if missing := [row_id for row_id, count in awaited.items() if count]:
        raise StudyError(f"{path}: predictions are missing for the ids {listing(missing)}.")
    return [found[row_id] for row_id in test.ids()]
