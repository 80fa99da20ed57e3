"""The share of predictions that equal their target."""

from collections.abc import Sequence
from operator import eq

import numpy as np

from temporal_degradation.tasks.metrics.base import Measurement


def measure(targets: Sequence[str], predictions: Sequence[str], **_: object) -> Measurement:
    correct = np.fromiter(map(eq, targets, predictions), float)
    return Measurement(float(correct.mean()), correct)
