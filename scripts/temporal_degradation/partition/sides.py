"""Move a few large groups to other sides, where their hashes leave a period short of rows."""

from typing import NamedTuple

import numpy as np

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.hashing import lottery
from temporal_degradation.core.periods import Period
from temporal_degradation.partition.catalogue import DEV, TEST, TRAIN, Catalogue, side_by_hash
from temporal_degradation.partition.settings import Partitioning
from temporal_degradation.partition.side_search import Need, best_sides

_NEAR, _FAR = 0.8, 0.5  # of the rows that a side would have without groups
_FEW_GROUPS = 5  # in the test sets. Their interval counts groups, not rows
_FEW_ROWS = 20  # to lack fewer is the luck of a small file
_MOVABLE = 300  # groups, the largest first
_STARTS, _RUGGED = 16, 40  # random starts, for up to that many groups
_RARE = 0.05  # labels with a smaller share count as one
_NAMES = {TRAIN: "train", TEST: "test"}


class _Cells(NamedTuple):
    """What a side needs rows of: each period, or with `balance` each label in each period."""

    of_row: np.ndarray  # -1 for none
    ungrouped: np.ndarray  # rows in each cell without groups, as far as they would be used
    fixed: int | None  # the size that the user set, for one cell

    def tally(self, rows: np.ndarray) -> np.ndarray:
        cells = self.of_row[rows]
        return np.bincount(cells[cells >= 0], minlength=len(self.ungrouped))


class _Groups:
    def __init__(
        self,
        catalogue: Catalogue,
        rows: np.ndarray,
        positions: dict[int, np.ndarray],
        task: Partitioning,
    ) -> None:
        self.units, first, self.of_row = np.unique(
            catalogue.unit[rows], return_index=True, return_inverse=True
        )
        self.sides = catalogue.side[rows][first]
        self._ungrouped = side_by_hash(catalogue.key[rows])
        self._labels = np.unique(catalogue.label[rows], return_inverse=True)[1]
        is_common = np.bincount(self._labels)[self._labels] >= _RARE * len(rows)
        self._common_labels = np.unique((self._labels + 1) * is_common, return_inverse=True)[1]
        self.classes = int(self._labels.max()) + 1 if task.balance else 1
        self.positions = {side: of_rows[rows] for side, of_rows in positions.items()}
        sizes = {TRAIN: task.train_size, DEV: None, TEST: task.test_size}
        self.cells = {side: self._cells(side, self.positions[side], sizes[side]) for side in sizes}

    def _cells(self, side: int, period: np.ndarray, size: int | str | None) -> _Cells:
        cell = np.where(period < 0, -1, period * self.classes + self._labels * (self.classes > 1))
        present, cell = np.unique(np.append(cell, -1), return_inverse=True)
        cells = _Cells(cell[:-1] - 1, present[1:], None)
        rows = cells.tally(self._ungrouped == side)
        if size != "all" and len(rows):
            rows[:] = rows.min()
        fixed = size // self.classes if isinstance(size, int) else None
        return cells._replace(ungrouped=np.maximum(rows, 1), fixed=fixed)

    def lacking(self, side: int, share: float) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each cell, and whether they are under the set size or else that share."""
        cells = self.cells[side]
        have = cells.tally(self.sides[self.of_row] == side)
        needed = (
            np.minimum(cells.fixed, cells.ungrouped) if cells.fixed else share * cells.ungrouped
        )
        return have, have < needed

    def _by_label(self, side: int) -> _Cells:
        """Half its usual share of each label is enough for a side."""
        rows = np.bincount(self._common_labels, self._ungrouped == side)
        return _Cells(self._common_labels, np.maximum(rows / 2, 1), None)

    def lacks_labels(self, side: int) -> bool:
        """Whether a side is nearly all of one label, as where each outlet has its own."""
        cells = self._by_label(side)
        have = cells.tally(self.sides[self.of_row] == side)
        others = np.delete(cells.ungrouped, have.argmax()).sum()
        share = others / cells.ungrouped.sum()
        return bool(others >= _FEW_ROWS and have.sum() - have.max() < share * have.sum() / 10)

    def are_well_placed(self) -> bool:
        is_short = any(self.lacking(s, _NEAR)[1].any() or self.lacks_labels(s) for s in _NAMES)
        has_no_interval = np.sum(self.sides == TEST) < 2 and len(self.sides) > _FEW_GROUPS
        return not (is_short or has_no_interval)

    def _needs(self) -> list[tuple[int, _Cells, float]]:
        """With their weights."""
        needs = [(side, cells, 0.02 if side == DEV else 1) for side, cells in self.cells.items()]
        needs += [(side, self._by_label(side), 0.4) for side in _NAMES]
        return [need for need in needs if len(need[1].ungrouped)]

    def _largest(self) -> np.ndarray:
        """By their share of some period, so that a small period has groups to move too."""
        cell = self.cells[TEST].of_row + 1
        pairs, rows = np.unique(self.of_row * (cell.max() + 1) + cell, return_counts=True)
        group, cell_of_pair = np.divmod(pairs, cell.max() + 1)
        share = np.zeros(len(self.sides))
        np.maximum.at(share, group, rows / np.bincount(cell)[cell_of_pair] * (cell_of_pair > 0))
        return np.argsort(-share, kind="stable")[:_MOVABLE]

    def improve(self) -> None:
        movable = self._largest()
        place = np.full(len(self.sides), -1)
        place[movable] = np.arange(len(movable))
        place = place[self.of_row]
        needs = []
        for side, cells, weight in self._needs():
            counted = (place >= 0) & (cells.of_row >= 0)
            held = np.zeros((len(movable), len(cells.ungrouped)))
            np.add.at(held, (place[counted], cells.of_row[counted]), 1)
            settled = cells.tally((place < 0) & (self.sides[self.of_row] == side))
            needs.append(Need(side, settled / cells.ungrouped, held / cells.ungrouped, weight))

        several = min(_FEW_GROUPS, len(self.sides) / 3)
        staying = np.sum(np.delete(self.sides, movable) == TEST, keepdims=True)
        needs.append(Need(TEST, staying / several, np.ones((len(movable), 1)) / several, 0.1))
        draws = range(_STARTS if len(movable) <= _RUGGED else 0)
        starts = [side_by_hash(lottery(self.units[movable], f"start {n}")) for n in draws]
        self.sides[movable] = best_sides(self.sides[movable], needs, starts)


def _refusal(groups: _Groups, outcome: str, more_advice: str = "") -> StudyError:
    largest = np.bincount(groups.of_row).max() / len(groups.of_row)
    return StudyError(
        f"the groups are too few or too large to split. There are {len(groups.sides):,}, and the "
        f"largest has {largest:.0%} of the rows. A group stays on one side in all periods, so that "
        f"no model is tested on a group that it learnt from. With the best sides found, {outcome}."
        "\nName a finer `group`, such as the author and not the outlet, leave out a period that "
        f"has too few groups, or set `columns: {{group: null}}`.{more_advice}"
    )


def _require_enough(groups: _Groups, periods: list[Period]) -> None:
    for side, name in _NAMES.items():
        cells = groups.cells[side]
        have, lacking = groups.lacking(side, _FAR)
        if not cells.fixed:
            lacking &= ((cells.ungrouped - have) * groups.classes >= _FEW_ROWS) | (have == 0)
        if (lacking & (cells.ungrouped > 1)).any():
            worst, least = np.argmin(have / cells.ungrouped), have.min() * groups.classes
            period = periods[groups.positions[side][cells.of_row == worst][0]]
            raise _refusal(
                groups,
                f"{period} has {have[worst] * groups.classes:,} {name} rows, against "
                f"{cells.ungrouped[worst] * groups.classes:,} without groups",
                f" To go on with so few, set `{name}_size: {least}`." if least else "",
            )
        if groups.lacks_labels(side):
            raise _refusal(groups, f"nearly all {name} rows have one label")


def move_groups(
    catalogue: Catalogue,
    rows: np.ndarray,
    periods: list[Period],
    positions: dict[int, np.ndarray],
    task: Partitioning,
) -> int:
    """Returns how many moved. `positions` has each row's period on each side, and -1 for none.

    The choice does not depend on the sizes that are set, but those decide whether one is made.
    """
    if catalogue.has_given_split or np.array_equal(catalogue.unit[rows], catalogue.key[rows]):
        return 0
    groups = _Groups(catalogue, rows, positions, task)
    if groups.are_well_placed():
        return 0
    by_hash = groups.sides.copy()
    groups.improve()
    _require_enough(groups, periods)
    for side in (TRAIN, DEV, TEST):
        moved = groups.units[(groups.sides == side) & (by_hash != side)]
        catalogue.side[np.isin(catalogue.unit, moved)] = side
    return int((groups.sides != by_hash).sum())
