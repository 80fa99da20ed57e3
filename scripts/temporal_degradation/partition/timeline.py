"""Put each row of a catalogue into a period, once."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.hashing import lottery
from temporal_degradation.core.periods import Period, parse_period
from temporal_degradation.partition.catalogue import DEV, KEPT, TEST, TRAIN, Catalogue
from temporal_degradation.partition.settings import Partitioning
from temporal_degradation.partition.sides import move_groups

OUTSIDE = -1


@dataclass
class Timeline:
    """Test rows fall into the evaluation periods, and all others into the training periods."""

    training: list[Period]
    evaluation: list[Period]
    periods: list[Period]  # both kinds
    position: np.ndarray  # in `periods` for each row, or OUTSIDE
    moved_groups: int  # from the side that their hash gave


def _periods_of_dates(catalogue: Catalogue, setting: str | list[str]) -> list[Period | None]:
    @cache
    def period_of(date: Period) -> Period | None:
        if isinstance(setting, str):
            candidates = [Period.around(date.first, setting)]
        else:
            candidates = [period for period in map(parse_period, setting) if period.overlaps(date)]
        if candidates and not candidates[0].contains(date):
            raise StudyError(
                f"is too coarse: it lies only partly in the period {candidates[0]}. "
                "Set longer `periods`."
            )
        return candidates[0] if candidates else None

    return catalogue.dates.interpret(period_of, None)


def _chosen(
    setting: str | list[str], of_dates: list[Period | None], used: np.ndarray
) -> list[Period]:
    if isinstance(setting, str):
        periods = sorted({period for code in used if (period := of_dates[code])})
    else:
        periods = list(map(parse_period, setting))
    if len(periods) > limits.PERIODS:
        raise StudyError(
            f"There are {len(periods):,} periods, from {periods[0]} to {periods[-1]}; the limit "
            f"is {limits.PERIODS}. Set longer `periods`, or list the ones to study."
        )
    return periods


def first_of_each(order: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """Of rows that are sorted by `keys`, the first of each run of equal keys."""
    is_first = np.ones(len(order), bool)
    is_first[1:] = np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0)
    return order[is_first]


def _drop_duplicates(catalogue: Catalogue, position: np.ndarray) -> None:
    """Only within a period: keeping a text in its earliest period alone would fake drift."""
    rows = np.flatnonzero(catalogue.fate == KEPT)
    _, text, copies = np.unique(catalogue.key[rows], return_inverse=True, return_counts=True)
    rows = rows[copies[text] > 1]
    side = catalogue.side[rows]
    preference = (catalogue.content[rows], side == DEV, side != TEST)
    order = rows[np.lexsort((*preference, catalogue.key[rows], position[rows]))]
    repeated = np.zeros(len(position), bool)
    repeated[rows] = True
    repeated[first_of_each(order, position, catalogue.key)] = False
    catalogue.drop(repeated, "duplicate")


def shuffled(
    values: np.ndarray, rows: np.ndarray, content: np.ndarray, strata: np.ndarray
) -> np.ndarray:
    """Deal the `values` of `rows` out again at random, within each stratum."""
    ticket = lottery(content[rows] + values[rows].astype(np.uint64), "shuffle")
    result = values.copy()
    by_value = rows[np.lexsort((values[rows], strata[rows]))]
    result[rows[np.lexsort((ticket, strata[rows]))]] = values[by_value]
    return result


def _place(catalogue: Catalogue, as_test: np.ndarray, as_training: np.ndarray) -> np.ndarray:
    position = np.where(catalogue.side == TEST, as_test, as_training)
    catalogue.drop(position == OUTSIDE, "outside_periods")
    _drop_duplicates(catalogue, position)
    return position


def place_rows(catalogue: Catalogue, task: Partitioning, shuffle: bool) -> Timeline:
    """Rows outside the periods and duplicates are marked as dropped in the catalogue."""
    usable = catalogue.fate == KEPT
    if not usable.any():
        reasons = listing(catalogue.reasons[fate] for fate in np.unique(catalogue.fate))
        raise StudyError(f"All {len(usable):,} rows were dropped ({reasons}). Check `columns`.")
    used = np.unique(catalogue.date[usable])
    settings = (task.train_periods or task.periods, task.periods)
    of_dates = [_periods_of_dates(catalogue, setting) for setting in settings]
    training, evaluation = (_chosen(*pair, used) for pair in zip(settings, of_dates, strict=True))
    periods = sorted({*training, *evaluation})
    index: dict[Period | None, int] = {period: i for i, period in enumerate(periods)}
    as_training, as_test = (
        np.array([index.get(period, OUTSIDE) for period in of_date])[catalogue.date]
        for of_date in of_dates
    )
    position = _place(catalogue, as_test, as_training)
    # A row that is outside the periods on its present side may be inside on another.
    counted = (catalogue.fate == KEPT) | usable & (position == OUTSIDE) & (as_test != as_training)
    by_side = {TRAIN: as_training, DEV: as_training, TEST: as_test}
    if moved := move_groups(catalogue, np.flatnonzero(counted), periods, by_side, task):
        catalogue.fate[usable] = KEPT
        position = _place(catalogue, as_test, as_training)
    if shuffle:
        # Within each side, and class if balanced, so that every period keeps its size.
        strata = catalogue.side + 3 * catalogue.label * task.balance
        rows = np.flatnonzero(catalogue.fate == KEPT)
        position = shuffled(position, rows, catalogue.content, strata)
    return Timeline(training, evaluation, periods, position, moved)
