"""Search for the sides of groups that leave the fewest rows lacking."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from temporal_degradation.partition.catalogue import DEV, TEST, TRAIN

_SIDES = (TRAIN, TEST, DEV)
_PAIRED = 16  # the largest groups also move two at a time
_WORTH_A_MOVE, _GOOD_ENOUGH = 2e-4, 0.02


class Need(NamedTuple):
    """Of one side, for rows in each of some cells. All are shares of what a cell needs."""

    side: int
    settled: np.ndarray  # from groups that do not move
    held: np.ndarray  # by each group that may
    weight: float

    def cost(self, share: np.ndarray) -> np.ndarray:
        """The worst cell sets the size of all, and the others show the way to a better choice."""
        lacking = np.maximum(1 - share, 0) ** 2
        return np.asarray(
            self.weight * (lacking.mean(axis=-1) + self.weight * lacking.max(axis=-1))
        )

    def share(self, choice: np.ndarray) -> np.ndarray:
        return np.asarray(self.settled + self.held[choice == self.side].sum(axis=0))


def _cost(choice: np.ndarray, needs: list[Need]) -> float:
    return sum(float(need.cost(need.share(choice))) for need in needs)


def _best_move(choice: np.ndarray, needs: list[Need], moves: np.ndarray) -> np.ndarray:
    """Each row of `moves` has groups that move together, to any sides."""
    targets = np.array(list(product(_SIDES, repeat=moves.shape[1])))
    costs = np.zeros((len(targets), len(moves)))
    for need in needs:
        change = (targets == need.side)[:, None].astype(int) - (choice[moves] == need.side)
        costs += need.cost(need.share(choice) + (change[..., None] * need.held[moves]).sum(axis=2))
    # Rounded, so that a machine's last digit cannot decide between two choices.
    target, move = np.unravel_index(costs.round(9).argmin(), costs.shape)
    moved = choice.copy()
    moved[moves[move]] = targets[target]
    return moved


def _descend(choice: np.ndarray, needs: list[Need]) -> np.ndarray:
    groups = range(len(choice))
    kinds = [
        np.array(list(combinations(groups, 1))),
        np.array(list(combinations(groups[:_PAIRED], 2))),
    ]
    while True:
        to_beat = _cost(choice, needs) - _WORTH_A_MOVE
        tried = (_best_move(choice, needs, moves) for moves in kinds if len(moves))
        better = next((moved for moved in tried if _cost(moved, needs) < to_beat), None)
        if better is None:
            return choice
        choice = better


def _starts(
    present: np.ndarray, needs: list[Need], others: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """A huge group on the test side is a trap: alone, no move takes it off."""
    yield present
    rank = np.arange(len(present))
    yield from (np.where(rank < largest, TRAIN, present) for largest in (2, 8))
    by_size = [np.where(rank < first, TRAIN, TEST).astype(present.dtype) for first in rank + 1]
    yield min(by_size, key=lambda choice: round(_cost(choice, needs), 9))
    yield from others


def best_sides(
    present: np.ndarray, needs: list[Need], random_starts: list[np.ndarray]
) -> np.ndarray:
    """The groups come largest first. Few move, if that is enough."""
    best = present
    for start in _starts(present, needs, random_starts):
        found = _descend(start, needs)
        if _cost(found, needs) < _cost(best, needs) - _WORTH_A_MOVE:
            best = found
        if _cost(best, needs) < _GOOD_ENOUGH:
            break
    return best
