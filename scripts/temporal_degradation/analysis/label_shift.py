"""The TD that changing label shares cause alone: that of always naming the majority class."""

from collections import Counter

from temporal_degradation.analysis.degradation import td_of
from temporal_degradation.analysis.grid import FINETUNING, Grid
from temporal_degradation.analysis.tables import our_scale
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.tasks.base import TaskType
from temporal_degradation.tasks.metrics.registry import METRICS


def label_shift_td(manifest: Manifest, kind: TaskType, metric: str) -> float:
    answers = {
        period: [kind.baseline(counts, [""])[0] for counts in manifest.train_labels(period)]
        for period in manifest.train_periods
    }
    rows = []
    for evaluation in manifest.eval_periods:
        targets = list(Counter(manifest.test_labels(evaluation)).elements())
        scores = {
            label: METRICS[metric].measure(targets, [label] * len(targets)).score
            for label in set().union(*answers.values())
        }
        cell = {"pretrain_period": "", "eval_period": evaluation}
        rows += [
            cell | {"train_period": train, "seed": seed, "score": scores[label]}
            for train, labels in answers.items()
            for seed, label in enumerate(labels)
        ]
    return td_of(Grid.from_rows(rows, our_scale(metric)).along(FINETUNING))
