"""A model's scores on a task, and the view of them along one axis."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from temporal_degradation.core.periods import Period, parse_period

FINETUNING, PRETRAINING = "finetuning", "pretraining"
PERIOD_COLUMNS = ("pretrain_period", "train_period", "eval_period")
Row = dict[str, Any]


def gap_matrix(varied: list[Period], evaluation: list[Period]) -> np.ndarray:
    return np.array([[period.gap_to(b) for b in evaluation] for period in varied], float)


@dataclass(frozen=True)
class View:
    """Scores as [held, varied, evaluation], in points, turned so that higher is better."""

    points: np.ndarray
    held: list[Period]  # empty if the model has no other axis
    varied: list[Period]
    evaluation: list[Period]
    examples: list[np.ndarray] | None = None  # a column's points as [held, varied, example]
    groups: list[np.ndarray] | None = None  # a column's group for each example

    @cached_property
    def gaps(self) -> np.ndarray:
        return gap_matrix(self.varied, self.evaluation)

    @property
    def present(self) -> np.ndarray:
        return ~np.isnan(self.points)

    def swapped(self) -> "View":
        return replace(
            self,
            points=self.points.swapaxes(0, 1),
            held=self.varied,
            varied=self.held,
            examples=self.examples and [column.swapaxes(0, 1) for column in self.examples],
        )

    def averaged(self, factor: int = 1) -> "View":
        """Over the held axis."""
        examples = self.examples and [factor * c.mean(axis=0, keepdims=True) for c in self.examples]
        points = factor * self.points.mean(axis=0, keepdims=True)
        return replace(self, points=points, held=[], examples=examples)

    def where_held_is_aligned(self) -> "View | None":
        """For each evaluation period, the cells of the held period that contains it."""
        if not self.held:
            return None
        aligned = gap_matrix(self.held, self.evaluation) == 0
        pairs = [(column.argmax(), b) for b, column in enumerate(aligned.T) if column.any()]
        if not pairs:
            return None
        return View(
            np.stack([self.points[h : h + 1, :, b] for h, b in pairs], axis=-1),
            [],
            self.varied,
            [self.evaluation[b] for _, b in pairs],
            self.examples and [self.examples[b][h : h + 1] for h, b in pairs],
            self.groups and [self.groups[b] for _, b in pairs],
        )


@dataclass(frozen=True)
class Grid:
    """Scores as [pretrain, train, evaluation], averaged over seeds. A hole is NaN."""

    scores: np.ndarray
    pretrain: list[Period]  # empty if the axis is absent; `scores` then has one entry on it
    train: list[Period]
    evaluation: list[Period]
    points_per_score: int = 100  # negative if lower is better
    examples: list[np.ndarray] | None = None
    groups: list[np.ndarray] | None = None

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]], points_per_score: int = 100) -> "Grid":
        rows = list(rows)
        axes, index = [], []
        for column in PERIOD_COLUMNS:
            names = sorted({row[column] for row in rows if row[column]}, key=parse_period)
            positions = {name: position for position, name in enumerate(names)}
            axes.append(list(map(parse_period, names)))
            index.append([positions.get(row[column], 0) for row in rows])
        seeds = {seed: i for i, seed in enumerate(dict.fromkeys(row.get("seed") for row in rows))}
        by_seed = np.full((len(seeds), *(max(len(axis), 1) for axis in axes)), np.nan)
        by_seed[[seeds[row.get("seed")] for row in rows], *index] = [row["score"] for row in rows]
        scores = _mean_over_seeds(by_seed)
        return cls(scores, axes[0], axes[1], axes[2], points_per_score)

    @property
    def axes(self) -> list[str]:
        return [FINETUNING] * bool(self.train) + [PRETRAINING] * bool(self.pretrain)

    @property
    def lower_is_better(self) -> bool:
        return self.points_per_score < 0

    def along(self, axis: str) -> View:
        factor = self.points_per_score
        examples = self.examples and [factor * column for column in self.examples]
        view = View(
            factor * self.scores, self.pretrain, self.train, self.evaluation, examples, self.groups
        )
        return view if axis == FINETUNING else view.swapped()


def _mean_over_seeds(by_seed: np.ndarray) -> np.ndarray:
    """A weak seed that lacks some cells would make those look better, so its level is taken out."""
    present = ~np.isnan(by_seed)
    shared = present.all(axis=0)
    if shared.any() and (present.any(axis=0) != shared).any():
        levels = by_seed[:, shared].mean(axis=1)
        by_seed = by_seed - (levels - levels.mean())[:, None, None, None]
    return np.asarray(mean_of_present(by_seed, axis=0))


def mean_of_present(values: np.ndarray, axis: int | None = None) -> Any:
    """As numpy's nanmean, but an empty slice gives NaN without a warning."""
    counts = (~np.isnan(values)).sum(axis)
    return np.nansum(values, axis) / np.where(counts > 0, counts, np.nan)
