"""The TD that changing label shares cause alone: that of always naming the majority class."""

from collections import Counter

from temporal_degradation.analysis.degradation import td_of
from temporal_degradation.analysis.grid import FINETUNING, Grid
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.tasks.metrics.registry import measures


def label_shift_td(manifest: Manifest) -> dict[str, float]:
    """By metric."""
    majorities = {
        period: [
            max(sorted(counts), key=counts.__getitem__) for counts in manifest.train_labels(period)
        ]
        for period in manifest.train_periods
    }
    answers = {label for labels in majorities.values() for label in labels}
    result = {}
    for metric, measure in measures("classification").items():
        rows = []
        for evaluation in manifest.eval_periods:
            targets = list(Counter(manifest.test_labels(evaluation)).elements())
            scores = {label: measure(targets, [label] * len(targets)).score for label in answers}
            rows += [
                {
                    "pretrain_period": "",
                    "train_period": train,
                    "eval_period": evaluation,
                    "seed": seed,
                    "score": scores[label],
                }
                for train, labels in majorities.items()
                for seed, label in enumerate(labels)
            ]
        result[metric] = td_of(Grid.from_rows(rows).along(FINETUNING))
    return result
