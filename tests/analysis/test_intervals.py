"""Intervals and comparisons, against textbook formulas and simulation."""

import numpy as np
import pytest
from scipy import stats

from temporal_degradation.analysis import intervals
from temporal_degradation.analysis.comparisons import compare, holm
from temporal_degradation.analysis.degradation import analyse_grid
from temporal_degradation.analysis.grid import Grid
from temporal_degradation.core.periods import parse_period

approx = pytest.approx


def grid_of(examples, groups=None):
    """From an array [pretrain, train, evaluation, example]."""
    axes = [[parse_period(str(2010 + i)) for i in range(n)] for n in examples.shape[:3]]
    axes[:2] = [axis if len(axis) > 1 else [] for axis in axes[:2]]
    if groups is None:
        groups = np.arange(examples[0, 0].size).reshape(examples.shape[2:])
    return Grid(
        examples.mean(-1), *axes, examples=list(np.moveaxis(examples, 2, 0)), groups=list(groups)
    )


def simulated(draw, td, periods=5, rows=200, fit_luck=0.02):
    gap = abs(np.arange(periods)[:, None] - np.arange(periods))
    chance = 0.8 - td / 100 * gap + draw.normal(0, fit_luck, (periods, 1))
    difficulty = draw.random((periods, rows))
    own = draw.random((periods, periods, rows))
    return (np.where(draw.random(own.shape) < 0.7, difficulty, own) < chance[..., None])[
        None
    ].astype(float)


def test_without_training_the_difference_is_a_paired_t_test():
    one, other = np.random.default_rng(0).random((2, 1, 1, 1, 40))
    (row,) = compare({"a": grid_of(one), "b": grid_of(other)})
    expected = stats.ttest_rel(100 * one.ravel(), 100 * other.ravel())
    assert row["mean_difference_p"] == approx(expected.pvalue)
    assert (row["mean_difference_low"], row["mean_difference_high"]) == approx(
        expected.confidence_interval()
    )


def test_copies_within_a_group_add_no_evidence():
    examples = simulated(np.random.default_rng(0), 2)
    groups = np.arange(1000).reshape(5, 200)
    (plain,), _ = analyse_grid(grid_of(examples))
    (copied,), _ = analyse_grid(grid_of(examples.repeat(5, -1), groups.repeat(5, -1)))
    assert (copied["td_low"], copied["td_high"]) == approx((plain["td_low"], plain["td_high"]))


def test_a_group_counts_once_across_periods():
    values, groups = np.random.default_rng(0).random(30), np.arange(30)
    twice = intervals.TestSets([groups, groups]).term([values / 2, values / 2])
    assert twice == approx((stats.sem(values) ** 2, 29))


@pytest.mark.parametrize(("td", "rows"), [(0, 100), (0, 1500), (3, 200)])
def test_the_interval_covers_the_true_td(td, rows):
    draw = np.random.default_rng(1)
    found = [analyse_grid(grid_of(simulated(draw, td, rows=rows)))[0][0] for _ in range(200)]
    assert np.mean([row["td_low"] <= td <= row["td_high"] for row in found]) >= 0.925
    degrades = np.mean([row["verdict"] == "degrades" for row in found])
    assert degrades > 0.9 if td else degrades < 0.05


def test_two_periods_or_one_group_give_no_interval():
    draw = np.random.default_rng(0)
    for grid in (
        grid_of(simulated(draw, 20, periods=2)),
        grid_of(simulated(draw, 9, periods=3), np.zeros((3, 200))),
    ):
        (row,), _ = analyse_grid(grid)
        assert (
            row["td"] > 5
            and np.isnan(row["td_low"])
            and row["verdict"] == "too few periods to tell"
        )


def test_comparisons_find_the_model_that_ages_faster():
    draw = np.random.default_rng(0)
    fast, slow = grid_of(simulated(draw, 6, rows=1000)), grid_of(simulated(draw, 1, rows=1000))
    rows = {
        (r["model_a"], r["model_b"]): r for r in compare({"fast": fast, "slow": slow, "twin": slow})
    }
    assert (
        rows["fast", "slow"]["td_difference_low"] < 5 < rows["fast", "slow"]["td_difference_high"]
    )
    assert rows["fast", "slow"]["td_difference_p_holm"] == approx(
        3 * rows["fast", "slow"]["td_difference_p"]
    )
    assert rows["fast", "slow"]["td_difference_p_holm"] < 0.05
    assert (rows["slow", "twin"]["td_difference"], rows["slow", "twin"]["td_difference_p"]) == (
        0,
        1,
    )


def test_every_convention_has_an_interval_on_three_axes():
    draw = np.random.default_rng(0)
    rows, _ = analyse_grid(grid_of(np.concatenate([simulated(draw, 3) for _ in range(4)])))
    assert len(rows) == 4 and all(row["td_low"] < row["td"] < row["td_high"] for row in rows)


def test_holm():
    assert holm([0.01, 0.04, np.nan, 0.03]) == approx([0.03, 0.06, np.nan, 0.06], nan_ok=True)
