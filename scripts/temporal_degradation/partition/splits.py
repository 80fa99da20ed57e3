"""Draw each period's test set, dev set and training samples, so that only time differs."""

from dataclasses import dataclass

import numpy as np

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.hashing import lottery
from temporal_degradation.core.periods import Period
from temporal_degradation.partition.catalogue import DEV, KEPT, TEST, TRAIN, Catalogue
from temporal_degradation.partition.settings import Partitioning
from temporal_degradation.partition.timeline import Timeline

Rows = np.ndarray  # positions in the catalogue


@dataclass
class Splits:
    test: dict[Period, Rows]
    dev: dict[Period, Rows]
    train: dict[Period, dict[int, Rows]]  # by seed


class _Sampler:
    def __init__(self, catalogue: Catalogue, timeline: Timeline, task: Partitioning) -> None:
        self.catalogue, self.timeline, self.task = catalogue, timeline, task
        kept = np.flatnonzero(catalogue.fate == KEPT)
        self.classes = np.unique(catalogue.label[kept])
        kept = kept[np.argsort(timeline.position[kept])]
        starts = np.searchsorted(timeline.position[kept], np.arange(1, len(timeline.periods)))
        self.rows = dict(zip(timeline.periods, np.split(kept, starts), strict=True))

    def pools(self, side: int) -> dict[Period, Rows]:
        periods = self.timeline.evaluation if side == TEST else self.timeline.training
        on_side = (self.catalogue.side == side) & (self.catalogue.fate == KEPT)
        return {period: self.rows[period][on_side[self.rows[period]]] for period in periods}

    def _class_counts(self, pool: Rows) -> np.ndarray:
        labels = self.catalogue.label[pool]
        return np.bincount(labels, minlength=len(self.catalogue.labels))[self.classes]

    def capacity(self, pool: Rows) -> int:
        if self.task.balance:
            return int(self._class_counts(pool).min(initial=len(pool))) * len(self.classes)
        return len(pool)

    def draw(self, pool: Rows, size: int, purpose: str) -> Rows:
        ticket = lottery(self.catalogue.key[pool], purpose)
        order = pool[np.lexsort((self.catalogue.content[pool], ticket))]
        size = min(size, self.capacity(pool))
        if not self.task.balance:
            return order[:size]
        labels, share = self.catalogue.label[order], size // len(self.classes)
        return np.concatenate([order[labels == label][:share] for label in self.classes])

    def size(self, pools: dict[Period, Rows], split: str, wanted: int | None, equal: bool) -> int:
        """The size for every period, or an error that gives the counts."""
        capacity = {period: self.capacity(pool) for period, pool in pools.items()}
        step = max(len(self.classes), 1) if self.task.balance else 1
        if wanted and wanted < step:
            raise StudyError(f"`{split}_size` must be at least {step} to balance {step} labels.")
        needed = wanted - wanted % step if wanted else 1
        if short := [period for period in pools if capacity[period] < needed]:
            problem = f"too few {split} rows in {listing(short)}: each period needs {needed:,}"
            raise self._too_few(problem, pools, short, split)
        if wanted or not equal:
            return wanted or max(capacity.values())
        smallest = min(capacity, key=capacity.__getitem__)
        median = np.median([len(self.rows[period]) for period in pools])
        if len(self.rows[smallest]) < median / 2:
            problem = (
                f"{smallest} has {len(self.rows[smallest]):,} rows, under half the median of "
                f"{median:,.0f}, and would shrink every period's {split} set"
            )
            raise self._too_few(problem, pools, [smallest], split)
        return capacity[smallest]

    def _too_few(
        self, problem: str, pools: dict[Period, Rows], short: list[Period], split: str
    ) -> StudyError:
        periods = list(pools)
        counts = listing((f"{p}: {self.capacity(pool):,}" for p, pool in pools.items()), most=80)
        lines = [f"{problem}.", f"Rows available for {split}: {counts}."]
        if self.task.balance and len(self.classes):
            rarest = self.catalogue.labels[
                self.classes[self._class_counts(pools[short[0]]).argmin()]
            ]
            lines.append(f"With `balance`, the rarest label sets these: {rarest!r} in {short[0]}.")
        fates = np.bincount(self.catalogue.fate)
        if dropped := [
            f"{n:,} {self.catalogue.reasons[i]}" for i, n in enumerate(fates) if i and n
        ]:
            lines.append(f"Rows dropped: {listing(dropped, most=20)}.")
        key = "train_periods" if split == "train" and self.task.train_periods else "periods"
        others = [period for period in periods if period not in short]
        if len(others) <= len(short):
            lines.append(f"Most periods are too small: add rows, or merge them in `{key}`.")
        else:
            neighbour = min(others, key=lambda period: abs(period.midpoint - short[0].midpoint))
            merged = Period(min(neighbour, short[0]).first, max(neighbour, short[0]).last)
            lines.append(
                f"Leave it out with `{key}: [{listing(others, most=80)}]`, "
                f"or merge it with a neighbour by listing {merged} there."
            )
        most = min(map(self.capacity, pools.values()))
        lines.append(
            f"`{split}_size: {most}` would fit." if most else f"Check `{key}` and the data."
        )
        return StudyError("\n".join(lines))


def _drop_leaks(catalogue: Catalogue, test_rows: Rows) -> None:
    """Groups and given splits can put a test text, or its group, on the training side."""
    learnable = catalogue.side != TEST
    catalogue.drop(learnable & np.isin(catalogue.key, catalogue.key[test_rows]), "text_in_test")
    if catalogue.has_given_split:
        shared = np.isin(catalogue.unit, catalogue.unit[test_rows])
        catalogue.drop(learnable & shared, "group_in_test")


def _require_learnable_labels(catalogue: Catalogue, splits: Splits, size: int) -> None:
    for period, samples in splits.train.items():
        distinct = min(len(np.unique(catalogue.label[rows])) for rows in samples.values())
        if distinct < 2:
            raise StudyError(
                f"the {size:,} training rows of {period} all have one label. Raise `train_size`, "
                "set `balance: true`, or leave the period out or merge it in `periods`. With a "
                "`group`, each label needs several groups."
            )
    trained = [rows for by_seed in splits.train.values() for rows in by_seed.values()]
    learnt = np.unique(catalogue.label[np.concatenate(trained)])
    for period, rows in splits.test.items():
        if not np.isin(catalogue.label[rows], learnt).any():
            tested = (repr(catalogue.labels[label]) for label in np.unique(catalogue.label[rows]))
            raise StudyError(
                f"no period trains on any test label of {period} ({listing(tested)}), so every "
                "model would score 0 there. Are the labels hidden, or spelled otherwise? Rename or "
                "drop them in `labels`, or leave the period out of `periods`. With a `group`, each "
                "label needs several groups."
            )


def largest_sizes(catalogue: Catalogue, timeline: Timeline, task: Partitioning) -> tuple[int, int]:
    """The training and test sizes that every period has, whichever test rows are drawn."""
    sampler = _Sampler(catalogue, timeline, task)
    tests = sampler.pools(TEST).values()
    _drop_leaks(catalogue, np.concatenate(list(tests)))
    train, test = (min(map(sampler.capacity, p)) for p in (sampler.pools(TRAIN).values(), tests))
    return train, test


def draw_splits(
    catalogue: Catalogue, timeline: Timeline, task: Partitioning, seeds: list[int]
) -> Splits:
    sampler = _Sampler(catalogue, timeline, task)
    pools = sampler.pools(TEST)
    wanted = None if task.test_size == "all" else task.test_size
    whole = task.test_size == "all" or catalogue.has_given_split
    size = sampler.size(pools, "test", wanted, equal=not whole)
    test = {period: sampler.draw(pool, size, "test") for period, pool in pools.items()}
    _drop_leaks(catalogue, np.concatenate(list(test.values())))

    pools = sampler.pools(TRAIN)
    size = sampler.size(pools, "train", task.train_size, equal=True)
    train = {
        period: {seed: sampler.draw(pool, size, f"train {seed}") for seed in seeds}
        for period, pool in pools.items()
    }
    dev = {p: sampler.draw(pool, task.dev_size, "dev") for p, pool in sampler.pools(DEV).items()}
    splits = Splits(test, dev, train)
    if task.kind.has_labels:
        _require_learnable_labels(catalogue, splits, size)
    return splits
