"""Refuse labels that would give a grid of numbers with no meaning."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from temporal_degradation.core.errors import StudyError, listing, suggest
from temporal_degradation.core.labels import loose_spelling, plain_value
from temporal_degradation.partition.catalogue import NO_SPLIT, TEST, Catalogue
from temporal_degradation.partition.settings import Partitioning

_NUMBER = re.compile(r"[-+]?\d*([.,]\d+)?(e[-+]?\d+)?%?", re.IGNORECASE)
_PERHAPS_MISSING = ("NULL", "null", "NaN", "nan", "<NA>")
_HIDDEN = "-1"
_MOST_STEPS, _FEWEST_COUNTS = 12, 20  # half stars up to five are 11 steps, and still classes


def is_measurement(counts: Mapping[str, int]) -> bool:
    """Numbers with many fractions, or whole ones of which many occur only once."""
    if len(counts) <= _MOST_STEPS:
        return False
    numbers = [found for label in counts if (found := _NUMBER.fullmatch(plain_value(label)))]
    if len(numbers) < 0.8 * len(counts):  # a few may say "n/a"
        return False
    lonely = sum(count == 1 for count in counts.values())
    is_count = len(counts) > _FEWEST_COUNTS and lonely > len(counts) / 3
    return is_count or any(number[1] for number in numbers)


def _refuse_unmatched_keys(catalogue: Catalogue, task: Partitioning) -> None:
    written = set().union(*catalogue.written_labels.values()) - {""}
    values = set(map(plain_value, written))
    for key in task.own_labels():
        if key and plain_value(key) not in values:
            raise StudyError(
                f"labels: no row has the label {key!r}. {suggest(key, sorted(written))}"
            )


def _refuse_lookalikes(counts: Mapping[str, int], declared: set[str]) -> None:
    spellings = defaultdict(list)
    for label in counts:
        spellings[loose_spelling(label)].append(label)
    doubtful = [alike for alike in spellings.values() if len(alike) > 1 and set(alike) - declared]
    if doubtful:
        one, other = doubtful[0][:2]
        usual = {label: max(alike, key=counts.__getitem__) for alike in doubtful for label in alike}
        raise StudyError(
            f"The labels {one!r} and {other!r} look like one label spelled two ways. Merge "
            f"them with `labels: {{{other!r}: {one!r}}}`, or keep both with "
            f"`labels: {{{one!r}: {one!r}, {other!r}: {other!r}}}`."
        ).mended_by({"labels": usual}, "these look like other spellings of one label")


def _no_class(label: str, why: str) -> StudyError:
    return StudyError(
        f"The label {label!r} probably stands for a missing label: {why}. Drop its rows with "
        f"`labels: {{{label!r}: null}}`, or keep it as a class with "
        f"`labels: {{{label!r}: {label!r}}}`."
    ).mended_by({"labels": {label: None}}, f"{label!r} probably stands for a missing label")


def _refuse_placeholders(catalogue: Catalogue, counts: Mapping[str, int], kept: set[str]) -> None:
    for label in _PERHAPS_MISSING:
        if label in counts and label not in kept:
            raise _no_class(label, "databases and pandas write it for an empty cell")
    values = {plain_value(label): label for label in counts}
    if _HIDDEN not in values or values[_HIDDEN] in kept:
        return
    files = [set(map(plain_value, found)) - {""} for found in catalogue.written_labels.values()]
    is_apart = all(len(labels) == 1 for labels in files if _HIDDEN in labels)
    if is_apart and any(len(labels) > 1 for labels in files):
        raise _no_class(
            values[_HIDDEN], "the files that have it have no other, as a hidden test set"
        )
    if len(values) > 3 and values.keys() == {str(n) for n in range(-1, len(values) - 1)}:
        raise _no_class(values[_HIDDEN], "the other classes are numbered from 0")


def _refuse_hidden_test_labels(catalogue: Catalogue) -> None:
    is_test = catalogue.side == TEST
    if not (catalogue.has_given_split and is_test.any()):
        return
    tested = [catalogue.labels[code] for code in np.unique(catalogue.label[is_test]) if code]
    learnt = [catalogue.labels[code] for code in np.unique(catalogue.label[~is_test])]
    if len(tested) > 1 or set(tested) & set(learnt):
        return
    finding, advice = "no test row has a label", ""
    if tested:
        finding = f"every test label is {tested[0]!r}, which no period trains on"
        advice = f" and drop those rows with `labels: {{{tested[0]!r}: null}}`"
    raise StudyError(
        f"{finding}, so the test labels are probably hidden. To test on a part of the labelled "
        f"rows, set `columns: {{split: null}}`{advice}."
    ).mended_by(NO_SPLIT | {"labels": dict.fromkeys(tested)}, "the test labels are hidden")


def check_labels(catalogue: Catalogue, task: Partitioning) -> None:
    if not task.kind.has_labels:
        return
    rows = np.bincount(catalogue.label, minlength=len(catalogue.labels)).tolist()
    counts = dict(zip(catalogue.labels[1:], rows[1:], strict=True))
    declared = set(task.labels.values())
    _refuse_unmatched_keys(catalogue, task)
    if is_measurement(counts) and not (task.numbers_are_labels or counts.keys() <= declared):
        raise StudyError(
            f"the target has {len(counts):,} different numbers ({listing(counts)}), so it looks "
            "like a measurement. As classes, a near miss would be as wrong as any other. Choose "
            "another `target`, or merge the numbers into a few classes with `labels`. If they are "
            "codes of classes, set `numbers_are_labels: true`."
        )
    _refuse_hidden_test_labels(catalogue)
    _refuse_placeholders(catalogue, counts, declared)
    _refuse_lookalikes(counts, declared)
