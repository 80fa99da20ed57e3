"""Labels that would make the scores meaningless are refused, with the way out."""

import random
from pathlib import Path

import pytest

from partitioning import split
from support import drifting_rows, write_csv
from temporal_degradation.core.errors import StudyError

pytestmark = pytest.mark.usefixtures("here")


def labelled(label, path="data.csv", years=(2015, 2016, 2017), **columns):
    rows = [
        row | {name: of(i) for name, of in (columns | {"label": label}).items()}
        for i, row in enumerate(drifting_rows(years))
    ]
    write_csv(Path(path), rows)


@pytest.mark.parametrize("written", ["{}", "{}.0", "{}.00"])
@pytest.mark.parametrize("key", [1, 1.0])
def test_a_key_matches_its_number_however_it_is_written(written, key):
    labelled(lambda i: written.format(1 + i % 3))
    assert split(labels={key: "low", 2: "high", 3: "high"}).labels == ("high", "low")


def test_leading_zeros_make_another_label_and_case_does_not_change_a_truth_value():
    labelled(lambda i: ("007", "7", "TRUE")[i % 3])
    assert split(labels={7: "a", True: "b"}).labels == ("007", "a", "b")


@pytest.mark.parametrize(
    "labels", [{"left": "x", "rihgt": "x"}, {"rihgt": "left"}, {"rihgt": None}]
)
def test_a_key_that_matches_no_row_is_refused(labels):
    labelled(lambda i: ("left", "right")[i % 2])
    with pytest.raises(StudyError, match=r"no row has the label 'rihgt'\. Did you mean 'right'"):
        split(labels=labels)


@pytest.mark.parametrize("hidden", ["-1", "?", ""])
def test_hidden_test_labels_are_refused(hidden):
    labelled(lambda i: i % 3 if i % 4 else hidden, split=lambda i: "train" if i % 4 else "test")
    with pytest.raises(StudyError, match=r"test labels are probably hidden.*split: null"):
        split()
    manifest = split(columns={"split": None}, labels={hidden: None} if hidden else {})
    assert manifest.labels == ("0", "1", "2") and manifest.fates["2015"]["no_label"] == 50


def test_one_period_of_hidden_test_labels_is_refused():
    labelled(
        lambda i: "?" if i >= 400 and i % 5 == 0 else i % 2,
        split=lambda i: "train" if i % 5 else "test",
    )
    with pytest.raises(StudyError, match=r"no period trains on any test label of 2017 \('\?'\)"):
        split()


def test_minus_one_is_a_class_unless_it_stands_apart():
    labelled(lambda i: i % 3 - 1)
    assert split().labels == ("-1", "0", "1")
    labelled(lambda i: i % 4 - 1)
    with pytest.raises(StudyError, match="'-1' probably stands for a missing label"):
        split()
    assert split(labels={-1: -1}).labels == ("-1", "0", "1", "2")
    labelled(lambda i: i % 2, "d/train.csv")
    labelled(lambda i: -1, "d/test.csv", years=[2016])
    with pytest.raises(StudyError, match="the files that have it have no other"):
        split(source="d")


def test_a_databases_null_is_no_class_unless_it_is_declared():
    labelled(lambda i: ("a", "b", "\\N")[i % 3])
    assert split().labels == ("a", "b")
    labelled(lambda i: ("a", "b", "NULL")[i % 3])
    with pytest.raises(StudyError, match="'NULL' probably stands for a missing label"):
        split()
    assert split(labels={"NULL": "NULL"}).labels == ("NULL", "a", "b")


@pytest.mark.parametrize(
    "draw", [lambda r: round(r.uniform(2, 10), 1), lambda r: int(r.lognormvariate(3, 2))]
)
def test_a_measurement_is_no_class(draw):
    labelled(lambda i: draw(random.Random(i)))
    with pytest.raises(StudyError, match="looks like a measurement"):
        split()
    assert len(split(numbers_are_labels=True).labels) > 50


@pytest.mark.parametrize(("steps", "step"), [(11, 0.5), (40, 1), (40, 1.0)])
def test_ratings_and_numbered_classes_are_classes(steps, step):
    labelled(lambda i: i % steps * step)
    assert len(split().labels) == steps
