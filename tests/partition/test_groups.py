"""Few, large groups."""

import random
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from partitioning import rows_of, split
from support import drifting_rows, write_csv
from temporal_degradation.core.errors import StudyError

pytestmark = pytest.mark.usefixtures("here")
DATA = Path("data.csv")


def grouped(weights, seed=0, count=1000):
    """`weights` gives those of the groups in a year."""
    draw, rows = random.Random(seed), []
    for year in (2015, 2016, 2017):
        shares = weights(draw)
        groups = draw.choices(range(len(shares)), shares, k=count)
        rows += (
            r | {"group": f"{seed}-{g}"}
            for r, g in zip(drifting_rows([year], count), groups, strict=True)
        )
    write_csv(DATA, rows)
    return rows


def sizes(manifest):
    return manifest.train("2015", "0").rows, manifest.test("2015").rows


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(2, 7))
def test_the_sides_are_nearly_the_best_of_all_choices(seed, groups):
    rows = grouped(lambda draw: [draw.uniform(0.3, 2) / (1 + g) for g in range(groups)], seed)
    train, test = sizes(split(columns={"group": None}))
    table = pd.DataFrame(rows)
    counts = pd.crosstab(table.group, table.date.str[:4]).to_numpy()
    best = max(
        min(
            counts[list(t)].sum(0).min() / test,
            (counts.sum(0) - counts[list(t)].sum(0)).min() / train,
        )
        for t in product([False, True], repeat=groups)
    )
    try:
        manifest = split()
    except StudyError:
        assert best < 0.55
        return
    assert min(sizes(manifest)[0] / train, sizes(manifest)[1] / test) >= min(best - 0.1, 0.8)
    learnt = pd.concat(rows_of(manifest.train(period, "0")) for period in manifest.train_periods)
    assert not set(learnt.group) & set(pd.concat(map(rows_of, manifest.test_sets)).group)
    write_csv(DATA, rows[::-1])
    assert split().test_sets == manifest.test_sets


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("balance", [False, True])
def test_a_huge_group_among_many_leaves_enough_on_both_sides(seed, balance):
    grouped(lambda draw: [(1 + g) ** -1.4 for g in range(80)], seed)
    train, test = sizes(split(columns={"group": None}, balance=balance))
    manifest = split(balance=balance)
    assert sizes(manifest)[0] >= 0.8 * train and sizes(manifest)[1] >= 0.8 * test


def test_groups_keep_their_hashes_side_while_the_sizes_fit():
    rows = grouped(lambda draw: [1] * 25, seed=4)
    moved, few = split().notes
    assert "was chosen to give each period enough rows" in moved and "come from only" in few
    before = split(train_size=100, test_size=20)
    write_csv(DATA, rows + [row | {"date": "2018", "text": f"{row['text']}!"} for row in rows])
    assert "chosen" not in "".join(before.notes)
    assert split(train_size=100, test_size=20).test_sets[:3] == before.test_sets


def test_one_group_with_nearly_all_rows_stops_the_run_and_says_why():
    grouped(lambda draw: [97, 1, 1, 1])
    with pytest.raises(StudyError, match=r"There are 4, and the largest has 97%") as refusal:
        split()
    least = int(str(refusal.value).rpartition("test_size: ")[2].rstrip("`."))
    assert sizes(split(test_size=least))[1] == least < 40


@pytest.mark.parametrize("seed", range(5))
def test_a_small_file_still_runs(seed):
    grouped(lambda draw: [8, 1], seed, count=60)
    assert min(sizes(split())) > 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [None, 50])
def test_outlets_that_each_have_one_label_give_each_side_both(seed, size):
    rows = drifting_rows(count=900)
    write_csv(DATA, [row | {"group": f"{seed}-{i % 6}"} for i, row in enumerate(rows)])
    manifest = split(train_size=size, test_size=size)
    assert len(manifest.test_labels("2015")) == len(manifest.train_labels("2015")[0]) == 2
    write_csv(DATA, [row | {"group": f"{seed}-{i % 6 * (i % 2)}"} for i, row in enumerate(rows)])
    with pytest.raises(StudyError, match=r"nearly all \w+ rows have one label"):
        split(train_size=size, test_size=size)
