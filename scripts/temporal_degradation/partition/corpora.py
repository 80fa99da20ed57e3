"""Draw one pretraining corpus for each cutoff: equal in size, none later, and no test text."""

from functools import partial

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.hashing import lottery, normalised
from temporal_degradation.core.periods import Period, parse_period
from temporal_degradation.partition.catalogue import KEPT, TEST, Catalogue
from temporal_degradation.partition.pretraining import Pretraining
from temporal_degradation.partition.timeline import first_of_each, shuffled

# A shorter text turns up in other documents by chance; of a longer one, its end is enough.
SHORTEST_QUOTE, LONGEST_QUOTE = 40, 200


class TestTexts:
    """Recognises documents that are a test text, or quote a test text or summary."""

    def __init__(self, task: Catalogue, test_rows: np.ndarray, with_targets: bool) -> None:
        self._task, self._rows = task, test_rows
        is_test = np.zeros(len(task.key), bool)
        is_test[test_rows] = True
        quotes = {
            normalised(text)[-LONGEST_QUOTE:]
            for start, batch in task.texts()
            for column in batch.filter(is_test[start : start + len(batch)]).columns[
                : 1 + with_targets
            ]
            for text in column.to_pylist()
        }
        self._quotes = BytesAhoCorasick(
            [quote.encode() for quote in quotes if len(quote) >= SHORTEST_QUOTE],
            implementation=Implementation.ContiguousNFA,
        )

    def found_in(self, corpus: Catalogue) -> np.ndarray:
        found = np.isin(corpus.key, self._task.key[self._rows])
        if corpus is self._task:
            found |= (corpus.side == TEST) | np.isin(corpus.unit, corpus.unit[self._rows])
        for start, batch in corpus.texts():
            for row, text in enumerate(batch["text"].to_pylist(), start):
                if not found[row]:
                    found[row] = bool(
                        self._quotes.find_matches_as_indexes(normalised(text).encode())
                    )
        return found


def _age(cutoff: Period, date: Period) -> int:
    """Whole years before the cutoff's end (or months, for a short cutoff); -1 if after it."""
    step = min(cutoff.last - cutoff.first + 1, 12)
    return max((cutoff.last - date.last) // step, -1)


def draw_corpora(
    catalogue: Catalogue, settings: Pretraining, leaks: np.ndarray, shuffle: bool
) -> dict[str, np.ndarray]:
    """Each corpus takes the newest documents up to its cutoff, as a crawl of that time would."""
    harmless = ("no_label", "outside_periods", "duplicate")
    fates = [KEPT, *(i for i, reason in enumerate(catalogue.reasons) if reason in harmless)]
    rows = np.flatnonzero(np.isin(catalogue.fate, fates) & ~leaks)
    ranked = {}
    for cutoff in settings.cutoffs:
        of_dates = catalogue.dates.interpret(partial(_age, parse_period(cutoff)), -1)
        age = np.array(of_dates)[catalogue.date]
        if shuffle:
            age = shuffled(age, rows, catalogue.content, np.zeros_like(age))
        pool = rows[age[rows] >= 0]
        pool = pool[np.lexsort((catalogue.content[pool], age[pool], catalogue.key[pool]))]
        pool = first_of_each(pool, catalogue.key)
        ranked[cutoff] = pool[np.lexsort((lottery(catalogue.key[pool], "corpus"), age[pool]))]
    size = settings.size or max(min(map(len, ranked.values())), 1)
    if short := [cutoff for cutoff, pool in ranked.items() if len(pool) < size]:
        counts = listing((f"{cutoff}: {len(pool):,}" for cutoff, pool in ranked.items()), most=40)
        raise StudyError(
            f"too few documents up to {listing(short)}: each corpus needs {size:,}.\n"
            f"Available without test text: {counts}.\nLower `size`, or remove the cutoff."
        )
    return {cutoff: pool[:size] for cutoff, pool in ranked.items()}
