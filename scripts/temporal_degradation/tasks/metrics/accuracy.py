"""The share of predictions that equal their target."""

from collections.abc import Sequence
from operator import eq
from typing import TYPE_CHECKING, Any

from temporal_degradation.tasks.metrics.base import Metric

if TYPE_CHECKING:
    import numpy as np


class Accuracy(Metric):
    name = label = "accuracy"
    compares = "label"

    def statistics(
        self, targets: Sequence[str], predictions: Sequence[str], **_: Any
    ) -> "np.ndarray":
        import numpy as np

        return np.fromiter(map(eq, targets, predictions), float)
