"""Choose periods that each have enough test rows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.periods import MONTHS_IN, Period
from temporal_degradation.partition.catalogue import KEPT, TEST, TRAIN, Catalogue, side_by_hash
from temporal_degradation.partition.timeline import first_of_each

AIM, FEWEST_PERIODS = 100, 3  # test rows in each; and periods, for a verdict
_FEWEST_ROWS = 30  # of a period, where the aim is out of reach
_LONGEST_MERGE = 10  # units


class Supply(NamedTuple):
    rows: int
    test: int
    can_train: bool


class Choice(NamedTuple):
    unit: str
    supplies: dict[Period, Supply]
    periods: list[Period]
    meets_aim: bool

    @property
    def rows(self) -> int:
        """For a choice that falls short of the aim, and so has merged nothing."""
        return sum(self.supplies[period].rows for period in self.periods)

    @property
    def setting(self) -> str | list[str]:
        units = [Period.around(period.first, self.unit) for period in self.supplies]
        is_plain = self.periods == units == list(self.supplies)
        return self.unit if is_plain else list(map(str, self.periods))


def _period_of(unit: str, date: Period) -> Period:
    """A date such as 2009-2010 is a period of its own."""
    first, last = Period.around(date.first, unit), Period.around(date.last, unit)
    if first != last and unit != "year":
        raise StudyError("is too coarse.")
    return Period(first.first, last.last)


def _without_overlap(periods: set[Period]) -> dict[Period, Period]:
    runs: list[list[Period]] = []
    for period in sorted(periods):
        if runs and period.first <= max(earlier.last for earlier in runs[-1]):
            runs[-1].append(period)
        else:
            runs.append([period])
    return {p: Period(run[0].first, max(q.last for q in run)) for run in runs for p in run}


def _supplies(catalogue: Catalogue, unit: str, has_labels: bool) -> dict[Period, Supply]:
    of_dates = catalogue.dates.interpret(partial(_period_of, unit), None)
    whole = _without_overlap(set(filter(None, of_dates)))
    periods = sorted(set(whole.values()))
    index = {period: position for position, period in enumerate(periods)}
    position = np.array([index[whole[p]] if p else -1 for p in of_dates])[catalogue.date]
    rows = np.flatnonzero(catalogue.fate == KEPT)
    order = rows[np.lexsort((catalogue.key[rows], position[rows]))]
    rows = first_of_each(order, position, catalogue.key)
    # Large groups will be moved until the sides are about as they would be without groups.
    side = catalogue.side[rows] if catalogue.has_given_split else side_by_hash(catalogue.key[rows])
    train = rows[side == TRAIN]
    pairs = np.unique(position[train] * len(catalogue.labels) + catalogue.label[train])
    counts = (position[rows], position[rows[side == TEST]], pairs // len(catalogue.labels))
    usable, tests, labels = (np.bincount(c, minlength=len(periods)).tolist() for c in counts)
    return {
        period: Supply(usable[i], tests[i], labels[i] > has_labels)
        for i, period in enumerate(periods)
        if usable[i]
    }


def _thin_runs(supplies: Mapping[Period, Supply], unit: str) -> Iterator[list[Period]]:
    """Of neighbours that each have too few test rows. One empty period may lie between two."""
    run: list[Period] = []
    for period, supply in supplies.items():
        if run and (supply.test >= AIM or period.first - run[-1].last > MONTHS_IN[unit] + 1):
            yield run
            run = []
        run += [period] * (supply.test < AIM)
    yield run


def _merged(run: list[Period], supplies: Mapping[Period, Supply], unit: str) -> list[Period]:
    longest, merged, waiting = _LONGEST_MERGE * MONTHS_IN[unit], list[Period](), list[Period]()
    for period in run:
        waiting = [p for p in [*waiting, period] if period.last - p.first < longest]
        tests = sum(supplies[p].test for p in waiting)
        if tests >= AIM and any(supplies[p].can_train for p in waiting):
            merged.append(Period(waiting[0].first, period.last))
            waiting = []
    if merged and waiting and waiting[-1].last - merged[-1].first < longest:
        merged[-1] = Period(merged[-1].first, waiting[-1].last)
    return merged


def _choose(supplies: dict[Period, Supply], unit: str) -> Choice:
    periods = [period for period, s in supplies.items() if s.test >= AIM and s.can_train]
    periods += (p for run in _thin_runs(supplies, unit) for p in _merged(run, supplies, unit))
    if len(periods) >= FEWEST_PERIODS:
        return Choice(unit, supplies, sorted(periods), True)
    rows = min(_FEWEST_ROWS, max((supply.rows for supply in supplies.values()), default=0))
    tests = Counter({p: s.test for p, s in supplies.items() if s.can_train and s.rows >= rows})
    largest = [test for _, test in tests.most_common(FEWEST_PERIODS)] or [0]
    least = max(min(largest[-1] // 3, AIM), 1)
    return Choice(unit, supplies, [period for period in tests if tests[period] >= least], False)


def choose_periods(catalogue: Catalogue, has_labels: bool) -> Choice:
    """By the longest unit that gives enough periods, as far as the dates allow."""
    longest, *shorter = MONTHS_IN
    best = _choose(_supplies(catalogue, longest, has_labels), longest)
    for unit in shorter:
        if len(best.periods) >= FEWEST_PERIODS:
            break
        try:
            finer = _choose(_supplies(catalogue, unit, has_labels), unit)
        except StudyError:
            break
        keeps_the_rows = finer.meets_aim or finer.rows >= 0.85 * best.rows
        if keeps_the_rows and len(finer.periods) > len(best.periods):
            best = finer
    return best
