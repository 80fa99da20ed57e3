"""The mean F1 of the labels that are a target or a prediction, as scikit-learn has it."""

from collections.abc import Sequence

import numpy as np

from temporal_degradation.tasks.metrics.base import Measurement


def measure(targets: Sequence[str], predictions: Sequence[str], **_: object) -> Measurement:
    """The empty prediction is wrong, but is no label of its own."""
    codes = {label: code for code, label in enumerate(sorted({"", *targets, *predictions}))}
    true, said = (np.fromiter(map(codes.__getitem__, x), np.intp) for x in (targets, predictions))
    hit, labels = true == said, len(codes) - 1
    mentions = np.bincount(np.concatenate([true, said]), minlength=len(codes)).clip(min=1)
    f1 = 2 * np.bincount(true, hit, len(codes)) / mentions
    score = float(f1[1:].mean())
    # F1 is a ratio and no mean, so each example gets its influence on it (the delta method).
    influence = (2 * hit - f1[true]) / mentions[true] - f1[said] / mentions[said]
    return Measurement(score, score + influence * len(true) / labels, {"average": "macro"})
