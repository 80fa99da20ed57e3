"""The analysis for notebooks: a DataFrame of scores in, three DataFrames out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from temporal_degradation.analysis.score_table import COLUMNS as SCORE_COLUMNS
from temporal_degradation.analysis.score_table import Choice, read_scores, table_scale
from temporal_degradation.analysis.tables import analyse_grids, compare_grids, group_into_grids
from temporal_degradation.reading.tables import Batch, Part, typed_batch
from temporal_degradation.store.columns import COLUMNS


@dataclass(frozen=True)
class Analysis:
    """With the columns of the CSV files of the same names."""

    degradation: pd.DataFrame
    staleness: pd.DataFrame
    comparisons: pd.DataFrame


def _choice(given: bool | str | Sequence[str]) -> Choice:
    return given if isinstance(given, bool) else [given] if isinstance(given, str) else list(given)


def _as_batch(scores: pd.DataFrame) -> Batch:
    def column(position: int) -> list[str | None]:
        cells = scores.iloc[:, position]
        return list(cells.astype(str).astype(object).where(cells.notna(), None))

    part = Part(list(scores.index), list(map(str, scores.columns)), column)
    return typed_batch("scores", part.rows, SCORE_COLUMNS.cells("scores", part, is_first=True))


def analyse(
    scores: pd.DataFrame,
    *,
    percent: bool | str | Sequence[str] = False,
    lower_is_better: bool | str | Sequence[str] = False,
    origin: str = "table",
) -> Analysis:
    """Analyse a score table, such as results/scores.csv.

    `scores` has the columns task, model, train_period, eval_period, metric and score, and
    perhaps pretrain_period, seed, n and origin. `percent` and `lower_is_better` hold for all
    metrics, or for those named. Bad input raises a ValueError that names the row's index.
    """
    if not isinstance(scores, pd.DataFrame):
        raise TypeError("`scores` must be a DataFrame, such as pandas.read_csv gives.")
    tables: dict[str, list[dict[str, object]]] = {
        "degradation": [],
        "staleness": [],
        "comparisons": [],
    }
    lower = _choice(lower_is_better)
    has_origins = "origin" in scores and len(scores)
    for name, part in (
        scores.groupby(scores["origin"].fillna(origin)) if has_origins else [(origin, scores)]
    ):
        rows = read_scores([_as_batch(part)], _choice(percent), lower)
        grids = group_into_grids(rows, partial(table_scale, lower))
        found = analyse_grids(str(name), grids) | {"comparisons": compare_grids(str(name), grids)}
        for table, new_rows in found.items():
            tables[table] += new_rows
    return Analysis(
        **{t: pd.DataFrame(rows, columns=list(COLUMNS[t])) for t, rows in tables.items()}
    )
