"""TD and its relatives, against grids worked out by hand and a literal reading of the method."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress

from temporal_degradation import analyse
from temporal_degradation.core.periods import parse_period

approx = pytest.approx
YEARS = range(2010, 2015)


def table(score, train=YEARS, evaluation=YEARS, pretrain=(None,), **names):
    """`score` takes the pretraining, training and evaluation period and gives points."""
    rows = [(*cell, score(*cell) / 100) for cell in product(pretrain, train, evaluation)]
    frame = pd.DataFrame(rows, columns=["pretrain_period", "train_period", "eval_period", "score"])
    return frame.assign(**{"task": "t", "model": "m", "metric": "accuracy"} | names)


def td_row(scores, axis="finetuning", **options):
    return (
        analyse(scores, **options)
        .degradation.query(f"axis == '{axis}' and convention == 'points'")
        .iloc[0]
    )


def by_the_book(scores, varied, held):
    """TD, r and the Wald p, one step of docs/method.md at a time."""
    cells = scores.fillna(0).assign(
        gap=[
            parse_period(str(v)).gap_to(parse_period(str(b)))
            for v, b in zip(scores[varied], scores.eval_period, strict=True)
        ]
    )
    for _, column in cells.groupby([held, "eval_period"]):
        reference = min(column.itertuples(), key=lambda cell: (abs(cell.gap), cell.gap))
        cells.loc[column.index, "d"] = -100 * (column.score - reference.score) * np.sign(column.gap)
    slopes = [
        linregress(c.gap, c.d).slope for _, c in cells.groupby("eval_period") if c.gap.nunique() > 1
    ]
    overall = linregress(cells.gap, cells.d)
    return np.mean(slopes), overall.rvalue, overall.pvalue


def test_a_grid_worked_by_hand():
    points = [[90, 70, 50], [86, 80, 62], [80, 77, 70]]
    row = td_row(table(lambda p, a, b: points[a - 2010][b - 2010], YEARS[:3], YEARS[:3]))
    # By column, D is (0, 4, 10), (-10, 0, 3) and (-20, -8, 0): slopes of 5, 6.5 and 10.
    assert row.td == approx((5 + 6.5 + 10) / 3)
    assert (row.td_forward, row.td_backward) == approx((10, (5 + 3) / 2))
    assert (row.aligned, row.misaligned) == approx((0.8, 4.25 / 6))
    assert (row.future_mean, row.future_worst) == approx(((0.6 + 0.62) / 2, (0.5 + 0.62) / 2))
    assert (row.aut, row.rpd) == approx((0.6, (50 - 90) / 90))
    assert (row.p_permutation, row.verdict) == (approx(1 / 6), "too few periods to tell")


def test_a_hard_year_is_no_degradation():
    row = td_row(table(lambda p, a, b: 90 - 7 * (b % 3)))
    assert (row.td, row.verdict) == (approx(0), "no evidence")


def test_forward_loss_alone_halves_td():
    result = analyse(table(lambda p, a, b: 80 - max(b - a, 0)))
    row = result.degradation.iloc[0]
    assert (row.td, row.td_forward, row.td_backward) == approx((0.5, 1, 0))
    assert list(result.staleness.age) == [1, 2, 3, 4]
    assert list(result.staleness.loss) == approx([0, 1, 2, 3])


def test_staleness_skips_a_column_with_no_model_one_period_old():
    years = [2005, 2013, 2014, 2015]
    staleness = analyse(table(lambda p, a, b: 80 - abs(b - a), years, years)).staleness
    assert dict(zip(staleness.age, staleness.loss, strict=True)) == approx(
        {1: 0, 2: 1, 9: 8, 10: 9}
    )
    assert set(staleness.reference_age) == {1}


def test_staleness_keeps_fresh_models_of_different_ages_apart():
    scores = table(lambda p, a, b: 80 - abs(b - a), [2010, 2012, 2014], range(2013, 2017))
    rows = analyse(scores).staleness
    assert list(rows.reference_age) == [1, 1, 1, 2, 2, 2] and list(rows.age) == [1, 3, 5, 2, 4, 6]
    assert list(rows.loss) == approx([0, 2, 4, 0, 2, 4])


def test_a_seed_that_lacks_some_cells_is_no_effect_of_time():
    weak = table(lambda *cell: 60, seed=1).query("train_period != eval_period")
    row = td_row(pd.concat([table(lambda *cell: 80, seed=0), weak]))
    assert (row.td, row.aligned) == approx((0, 0.7))


def test_an_accent_in_two_unicode_forms_is_one_name():
    scores = table(lambda *cell: 80).assign(task=["e\u0301"] + ["é"] * 24)
    assert list(analyse(scores).degradation.task) == ["é"]


def test_mixed_scales_are_refused():
    scores = table(lambda *cell: 80, metric="EM")
    with pytest.raises(ValueError, match="no score of accuracy is above 1"):
        analyse(scores.assign(metric="accuracy"), percent=True)
    with pytest.raises(ValueError, match="row 1: some scores of EM end in % and some do not"):
        analyse(scores.assign(score=["80%"] + ["78"] * 24))


def test_months_are_twelfths_and_many_periods_are_sampled():
    months = [f"2015-{month:02}" for month in range(1, 13)]
    row = td_row(table(lambda p, a, b: 80 - abs(int(a[5:]) - int(b[5:])), months, months))
    assert (row.td, row.p_permutation, row.verdict) == (approx(12), approx(1e-4), "degrades")


def test_better_checkpoints_are_not_taken_for_time():
    years, cutoffs = [2010, 2012, 2014, 2016], [2013, 2016, 2019, 2022]
    row = td_row(table(lambda p, a, b: p - 1950, years, years, cutoffs), "pretraining")
    assert (row.td, row.td_adjusted) == approx((-0.85, 0), abs=0.005)
    older = td_row(table(lambda p, a, b: p - 1950, years, years, range(2000, 2005)), "pretraining")
    assert older.td == approx(1) and np.isnan(older.td_adjusted)
    assert older.verdict == "age not separable from checkpoint quality"


def test_whether_fine_tuning_repairs_old_pretraining():
    row = td_row(
        table(lambda p, a, b: 80 - abs(p - b) * (1 if a == b else 6), pretrain=YEARS), "pretraining"
    )
    assert (row.td, row.td_aligned_finetuning) == approx((5, 1))


def test_lower_is_better_turns_the_sign():
    scores = table(lambda p, a, b: 2000 + 50 * abs(a - b), metric="perplexity")
    row = td_row(scores, lower_is_better="Perplexity")
    assert (row.td, row.aligned, row.future_worst) == approx((50, 20, 21.25))
    assert td_row(scores).td == approx(-50)


def test_what_a_grid_cannot_define_is_empty():
    row = td_row(table(lambda p, a, b: 70, [2014], YEARS))
    assert row[["td", "r", "td_adjusted", "future_mean", "aut", "rpd", "misaligned"]].isna().all()
    assert row.verdict == "too few periods to tell"


def random_table(seed, holes):
    draw = np.random.default_rng(seed)
    train = ["2009-2013", "2014-2015", "2016", "2019Q2"]
    scores = table(
        lambda *cell: draw.uniform(40, 90), train, [2012, 2015, 2017, 2018], [2013, 2016, 2018]
    )
    return scores[draw.random(len(scores)) >= holes]


@given(st.integers(0, 10_000), st.sampled_from([0, 0.3]))
def test_uneven_grids_with_holes_follow_the_method(seed, holes):
    scores, axes = random_table(seed, holes), ("train_period", "pretrain_period")
    for axis, columns in {"finetuning": axes, "pretraining": axes[::-1]}.items():
        row = td_row(scores, axis)
        assert (row.td, row.r, row.p_wald) == approx(by_the_book(scores, *columns))


@pytest.mark.parametrize("holes", [0, 0.3])
def test_the_permutation_p_counts_relabelled_grids(holes):
    scores = random_table(1, holes)
    periods = list(scores.train_period.unique())
    tds = [
        by_the_book(
            scores.replace({"train_period": dict(zip(periods, order, strict=True))}),
            "train_period",
            "pretrain_period",
        )[0]
        for order in permutations(periods)
    ]
    assert td_row(scores).p_permutation == approx(np.mean(np.array(tds) >= tds[0] - 1e-9))


@given(st.integers(0, 10_000))
def test_adjusted_td_is_the_least_squares_coefficient(seed):
    draw = np.random.default_rng(seed)
    scores = table(lambda *cell: draw.uniform(40, 90)).sample(21, random_state=seed)
    effects = pd.get_dummies(scores[["train_period", "eval_period"]].astype(str))
    design = np.column_stack([-abs(scores.train_period - scores.eval_period), effects]).astype(
        float
    )
    assert td_row(scores).td_adjusted == approx(np.linalg.lstsq(design, 100 * scores.score)[0][0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"score": 74.5}, r"row 3: accuracy lies between 0 and 1.*`percent: true`"),
        ({"score": 1.2, "metric": "ROUGE-2"}, "row 3: ROUGE-2 lies between"),
        ({"score": "high"}, "row 3: the score 'high' is not a number"),
        ({"eval_period": "last year"}, "row 3: 'last year' is not a period"),
        ({"eval_period": 2010}, "row 3: this cell repeats row 0"),
        ({"model": "M"}, "row 3: the model 'M' is also spelled 'm'"),
        ({"pretrain_period": 2010}, "row 3: m has a pretrain_period or train_period in some"),
    ],
)
def test_a_bad_row_is_named(change, message):
    scores = table(lambda *cell: 70).astype(object)
    for column, value in change.items():
        scores.loc[3, column] = value
    with pytest.raises(ValueError, match=message):
        analyse(scores)


def test_percent_decimal_commas_and_seeds():
    scores = table(lambda p, a, b: 80 - 2 * abs(a - b))
    percent = scores.assign(score=(100 * scores.score).round(1).astype(str).str.replace(".", ","))
    assert td_row(percent, percent=True).td == approx(2)
    assert td_row(percent.assign(score=percent.score + " %")).td == approx(2)
    seeds = pd.concat([scores.assign(seed=0), table(lambda *cell: 80, seed=1)])
    assert td_row(seeds).td == approx(1)
