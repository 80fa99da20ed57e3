"""Longpre et al. 2023 (arXiv:2305.13169v1), recomputed from its 944 published cells."""

import numpy as np
import pandas as pd
import pytest

from support import ROOT
from temporal_degradation import analyse
from temporal_degradation.analysis.tables import group_into_grids, our_scale
from temporal_degradation.report.curves import relative_scores_by_gap

# TD and r as Table 2 prints them, then as Appendix C.4 defines them.
TABLE_2 = {
    ("PubCLS", "LM-Small", "finetuning"): (5.82, 0.84, 5.8191, 0.8385),
    ("NewSum", "LM-Small", "finetuning"): (0.8, 0.82, 0.8494, 0.8288),
    ("PoliAff", "LM-Small", "finetuning"): (3.74, 0.84, 3.6262, 0.8328),
    ("TwiERC", "LM-Small", "finetuning"): (0.49, 0.73, 0.4266, 0.723),
    ("AIC", "LM-Small", "finetuning"): (0.94, 0.83, 0.9846, 0.8486),
    ("PubCLS", "LM-XL", "finetuning"): (5.63, 0.8, 5.3797, 0.7975),
    ("NewSum", "LM-XL", "finetuning"): (2.91, 0.92, 2.765, 0.9107),
    ("PoliAff", "LM-XL", "finetuning"): (4.93, 0.89, 4.934, 0.8972),
    ("TwiERC", "LM-XL", "finetuning"): (0.53, 0.82, 0.5759, 0.8247),
    ("AIC", "LM-XL", "finetuning"): (0.24, 0.36, 0.3088, 0.5306),
    ("PubCLS", "LM-Small", "pretraining"): (0.02, 0.01, 0.0173, 0.0447),
    ("NewSum", "LM-Small", "pretraining"): (-0.31, -0.29, -0.0617, -0.3395),
    ("PoliAff", "LM-Small", "pretraining"): (0.5, 0.21, 0.0921, 0.1364),
    ("TwiERC", "LM-Small", "pretraining"): (0.05, 0.27, 0.0472, 0.2934),
    ("AIC", "LM-Small", "pretraining"): (0.11, 0.18, 0.0857, 0.1859),
    ("PubCLS", "LM-XL", "pretraining"): (0.59, 0.67, 0.434, 0.704),
    ("NewSum", "LM-XL", "pretraining"): (0.73, 0.45, 0.14, 0.5127),
    ("PoliAff", "LM-XL", "pretraining"): (0.28, 0.56, 0.1974, 0.6274),
    ("TwiERC", "LM-XL", "pretraining"): (0.23, 0.72, 0.1891, 0.7178),
    ("AIC", "LM-XL", "pretraining"): (0.23, 0.66, 0.2056, 0.6605),
}
NOT_SIGNIFICANT = {("PubCLS", "LM-Small", "pretraining"), ("AIC", "LM-Small", "pretraining")}
# By gap, as read off the figure.
FIGURE_4 = {
    -8: 0.293,
    -7: 0.157,
    -6: 0.433,
    -5: 0.989,
    -4: 0.568,
    -3: 1.119,
    -2: 1.797,
    -1: 1.973,
    0: 3.465,
    1: 3.158,
    2: 2.287,
    3: 2.148,
    4: 1.634,
    5: 1.247,
    6: 1.855,
    7: 1.283,
    8: 0.343,
    9: 0.874,
    10: 0.597,
    12: 0.716,
}
CELLS = pd.read_csv(ROOT / "resources/longpre2023_scores.csv", dtype=str).astype({"score": float})


@pytest.fixture(scope="module")
def rows():
    return (
        analyse(CELLS).degradation.set_index(["convention", "task", "model", "axis"]).sort_index()
    )


@pytest.mark.parametrize("key", TABLE_2, ids="-".join)
def test_table_2(rows, key):
    td, r, td_points, r_points = TABLE_2[key]
    printed, points = rows.loc[("longpre2023", *key)], rows.loc[("points", *key)]
    assert printed.td == pytest.approx(td, abs=0.011)
    assert printed.r == pytest.approx(r, abs=0.021)
    assert (printed.p_wald >= 0.05) == (key in NOT_SIGNIFICANT)
    assert (points.td, points.r) == pytest.approx((td_points, r_points), abs=0.001)


def test_figure_4():
    assert len(CELLS) == 944
    grids = group_into_grids(CELLS.query("model == 'LM-XL'").to_dict("records"), our_scale)
    means = {gap: np.mean(found) for gap, found in relative_scores_by_gap(grids.values()).items()}
    assert means == pytest.approx(FIGURE_4, abs=0.03)
