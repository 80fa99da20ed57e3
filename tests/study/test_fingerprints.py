"""Which settings count as the user's."""

import pytest

from temporal_degradation.models.registry import build_backend
from temporal_degradation.presets.task import Task
from temporal_degradation.store.records import changes
from temporal_degradation.study.fingerprints import chosen

BERT = {"backend": "transformers", "checkpoint": "bert"}
SVM = {"backend": "sklearn"}


@pytest.mark.parametrize(
    ("before", "after", "reasons"),
    [
        (BERT, BERT | {"batch_size": 16, "generation": {}}, []),
        (BERT, BERT | {"lora": True}, ["`lora` changed from its default to on"]),
        (BERT | {"lora": True}, BERT | {"lora": {"rank": 8}}, []),
        (
            SVM,
            SVM | {"features": {"max_df": 1}},
            ["`features.max_df` changed from its default to 1"],
        ),
        (
            SVM | {"params": {"C": 10}},
            SVM | {"params": {"C": 0.1}},
            ["`params.C` changed from 10 to 0.1"],
        ),
        (SVM, SVM | {"params": {"x": None}}, ["`params.x` changed from its default to null"]),
        (
            SVM | {"params": {"x": "a" * 99}},
            SVM | {"params": {"x": "a" * 98}},
            ["`params.x` changed"],
        ),
    ],
)
def test_a_change_is_named_by_its_key(before, after, reasons):
    assert list(changes(*(chosen(build_backend(s)) for s in (before, after)))) == reasons


def test_a_null_column_is_not_one_that_was_left_out():
    task = {"type": "classification", "source": "a.csv"}
    assert chosen(Task(**task)) != chosen(Task(**task, columns={"group": None}))
