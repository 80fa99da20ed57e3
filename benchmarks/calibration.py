"""How often the intervals and tests are wrong. See docs/calibration.md."""

import argparse
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.sparse import csr_matrix
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from tabulate import tabulate

from reference import sentences
from temporal_degradation.analysis.comparisons import compare
from temporal_degradation.analysis.degradation import LEVEL, POINTS, analyse_grid
from temporal_degradation.analysis.grid import Grid
from temporal_degradation.core.periods import Period, parse_period
from temporal_degradation.models.classical.features import Features
from temporal_degradation.models.classical.tfidf import Counts, Tfidf, count_texts
from temporal_degradation.tasks.metrics.registry import METRICS

TRAIN_ROWS = 1000
FEATURES = Features(sublinear_tf=True)
MODELS = {"SVM": lambda: LinearSVC(random_state=0), "Naive Bayes": MultinomialNB}
Outcome = dict[str, Any]


def years(count: int) -> list[Period]:
    return [parse_period(str(2010 + year)) for year in range(count)]


def make_grid(columns: list[np.ndarray], groups: list[np.ndarray], *axes: list[Period]) -> Grid:
    scores = np.stack([column.mean(axis=-1) for column in columns], axis=-1)
    return Grid(scores, *axes, examples=columns, groups=groups)


def misses(row: Outcome, name: str, truth: float = 0) -> bool:
    return not row[f"{name}_low"] <= truth <= row[f"{name}_high"]


def deal(
    draw: np.random.Generator, groups: np.ndarray, periods: int, test_rows: int
) -> list[np.ndarray]:
    """Training and test rows for each period, at random. No group is on both sides."""
    rank = draw.permutation(groups.max() + 1)[groups]
    in_order = np.sort(rank)
    is_test = rank <= in_order[max(periods * test_rows, len(rank) // 5)]
    return [
        draw.choice(np.flatnonzero(side), (periods, rows), replace=False)
        for side, rows in ((~is_test, TRAIN_ROWS), (is_test, test_rows))
    ]


def no_drift_study(
    seed: int, counts: Counts, labels: np.ndarray, groups: np.ndarray, periods: int, test_rows: int
) -> dict[str, Outcome]:
    train, test = deal(np.random.default_rng(seed), groups, periods, test_rows)
    tests = Counts(counts.terms, counts.matrix[test.ravel()])
    said: dict[str, list[np.ndarray]] = {name: [] for name in MODELS}
    for rows in train:
        sample = Counts(counts.terms, counts.matrix[rows])
        tfidf = Tfidf.learn(sample, FEATURES)
        known, unknown = tfidf.transform(sample), tfidf.transform(tests)
        for name, build in MODELS.items():
            said[name].append(build().fit(known, labels[rows]).predict(unknown).reshape(test.shape))
    layout, grids, outcomes = (list(groups[test]), [], years(periods), years(periods)), {}, {}
    for name, fits in said.items():
        columns = list(zip(labels[test], np.stack(fits, axis=1), strict=True))
        grids[name] = make_grid(
            [(by_fit == truth)[None].astype(float) for truth, by_fit in columns], *layout
        )
        (row,), staleness = analyse_grid(grids[name])
        f1 = [
            np.array(
                [
                    [
                        METRICS["macro_f1"].measure(truth.tolist(), fit.tolist()).per_example
                        for fit in by_fit
                    ]
                ]
            )
            for truth, by_fit in columns
        ]
        outcomes[name] = {
            "Interval": misses(row, "td"),
            "Permutation": row["p_permutation"] <= LEVEL,
            "Wald": row["p_wald"] <= LEVEL,
            "Macro-F1 interval": misses(analyse_grid(make_grid(f1, *layout))[0][0], "td"),
            "Oldest loss": misses(staleness[-1], "loss"),
        }
    difference = {"TD difference": misses(compare(grids)[0], "td_difference")}
    return {name: outcome | difference for name, outcome in outcomes.items()}


def no_drift(table: pd.DataFrame, studies: int, test_sizes: list[int]) -> None:
    counts = count_texts(list(table.text), FEATURES.tokenization())
    labels, lines = table.label.to_numpy(str), []
    for periods, test_rows, grouped in product((3, 6), test_sizes, (False, True)):
        groups = pd.factorize(table.group)[0] if grouped else np.arange(len(table))
        jobs = (
            delayed(no_drift_study)(seed, counts, labels, groups, periods, test_rows)
            for seed in range(studies)
        )
        results = Parallel(n_jobs=-1, batch_size=25)(jobs)
        for name in MODELS:
            rates = 100 * pd.DataFrame([result[name] for result in results]).mean()
            setting = {
                "Model": name,
                "Periods": periods,
                "Test rows": test_rows,
                "Groups": "yes" if grouped else "no",
            }
            lines.append(setting | dict(rates))
    print(f"False alarms in percent, of {studies:,} studies with no drift\n")
    print(tabulate(lines, "keys", "github", floatfmt=".1f"), end="\n\n")


class World:
    """Words whose popularity, and whose pull towards a label, wander from year to year."""

    WORDS, LENGTH, YEARS, VOCABULARY = 600, 12, 12, 100

    def __init__(self, drift: float) -> None:
        draw, states = np.random.default_rng(0), []
        state = draw.normal(size=(2, self.WORDS))
        for _ in range(self.YEARS):
            states.append(state)
            state = np.sqrt(1 - drift) * state + np.sqrt(drift) * draw.normal(size=state.shape)
        popularity, pull = np.moveaxis(np.array(states), 1, 0)
        chances = np.exp(1.5 * popularity[:, None] + 0.3 * pull[:, None] * np.array([[-1], [1]]))
        self.cumulative = (chances / chances.sum(axis=-1, keepdims=True)).cumsum(axis=-1)

    def sample(
        self, draw: np.random.Generator, period: Period, rows: int
    ) -> tuple[csr_matrix, np.ndarray]:
        labels = draw.integers(2, size=rows)
        year = draw.integers(period.first // 12, period.last // 12 + 1, size=rows) - 2010
        # Each year and label has a stretch of one long ladder, so one search serves all rows.
        ladder = (
            self.cumulative.reshape(-1, self.WORDS) + np.arange(2 * self.YEARS)[:, None]
        ).ravel()
        steps = (2 * year + labels)[:, None] + draw.random((rows, self.LENGTH))
        words = np.searchsorted(ladder, steps.ravel()) % self.WORDS
        starts = np.arange(rows + 1) * self.LENGTH
        return csr_matrix((np.ones(len(words)), words, starts), (rows, self.WORDS)), labels


def drift_study(
    seed: int, world: World, axes: list[list[Period]], test_rows: int
) -> dict[str, Outcome]:
    """Pretraining learns the vocabulary, and fine-tuning a naive Bayes model over it."""
    draw = np.random.default_rng(seed)
    corpora, trains, tests = (
        [world.sample(draw, period, rows) for period in periods]
        for periods, rows in zip(axes, (300, TRAIN_ROWS, test_rows), strict=True)
    )
    columns = [np.empty((len(corpora), len(trains), test_rows)) for _ in tests]
    for p, (corpus, _) in enumerate(corpora):
        known = np.argsort(-corpus.sum(axis=0).A1, kind="stable")[: World.VOCABULARY]
        for a, (texts, labels) in enumerate(trains):
            model, odds = MultinomialNB().fit(texts[:, known], labels), np.zeros(World.WORDS)
            odds[known] = np.diff(model.feature_log_prob_, axis=0)[0]
            for column, (test, truth) in zip(columns, tests, strict=True):
                column[p, a] = (test @ odds + np.diff(model.class_log_prior_) > 0) == truth
    groups = list(np.arange(len(tests) * test_rows).reshape(len(tests), -1))
    rows, _ = analyse_grid(make_grid(columns, groups, *axes))
    return {row["axis"]: row for row in rows if row["convention"] == POINTS}


LAYOUTS = {
    "3 × 3 × 3": [years(3)] * 3,
    "6 × 6 × 6": [years(6)] * 3,
    "4 × 3 × 6, uneven": [
        list(map(parse_period, names.split()))
        for names in (
            "2011 2014 2017 2020",
            "2012-2013 2014-2015 2016-2017",
            "2012 2013 2014 2015 2016 2017",
        )
    ],
}


def planted_drift(studies: int) -> None:
    lines = []
    for (layout, axes), drift, test_rows in product(LAYOUTS.items(), (0.03, 0.2), (400, 4000)):
        world = World(drift)
        jobs = (delayed(drift_study)(seed, world, axes, test_rows) for seed in range(studies))
        results = Parallel(n_jobs=-1, batch_size=25)(jobs)
        line: Outcome = {
            "Layout": layout,
            "Drift": "weak" if drift < 0.1 else "strong",
            "Test rows": test_rows,
        }
        for axis in results[0]:
            rows = [result[axis] for result in results]
            truth = np.mean([row["td"] for row in rows])  # TD is linear, so this is the mean grid's
            covered = np.mean([not misses(row, "td", truth) for row in rows])
            line |= {
                f"{axis}: TD": f"{truth:.2f}",
                f"{axis}: covered": f"{100 * covered:.1f}",
                f"{axis}: power": f"{100 * np.mean([row['td_low'] > 0 for row in rows]):.0f}",
            }
        lines.append(line)
    print(f"Coverage and power in percent, of {studies:,} studies with planted drift\n")
    print(tabulate(lines, "keys", "github", disable_numparse=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--test-sizes", type=int, nargs="+", default=[400, 4000])
    parser.add_argument(
        "--data", help="JSON lines with text, label and group, in place of the addresses"
    )
    parser.add_argument("--only", choices=["no-drift", "drift"])
    given = parser.parse_args()
    if given.only != "drift":
        if given.data:
            table = pd.read_json(given.data, lines=True)
        else:
            table = sentences().rename(
                columns={"sentence": "text", "party": "label", "date": "group"}
            )
        no_drift(table.drop_duplicates("text"), given.studies, given.test_sizes)
    if given.only != "no-drift":
        planted_drift(given.studies)


if __name__ == "__main__":
    main()
