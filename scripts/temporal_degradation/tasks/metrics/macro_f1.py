"""The mean F1 of the labels that are a target or a prediction, as scikit-learn has it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from temporal_degradation.tasks.metrics.base import Measurement, Metric

if TYPE_CHECKING:
    import numpy as np


class MacroF1(Metric):
    name, label = "macro_f1", "macro-F1"
    compares = "label"

    def statistics(
        self, targets: Sequence[str], predictions: Sequence[str], **_: Any
    ) -> "np.ndarray":
        """The numbers of the target and of the prediction. The empty prediction has 0."""
        import numpy as np

        codes = {label: code for code, label in enumerate(sorted({"", *targets, *predictions}))}
        return np.array([list(map(codes.__getitem__, x)) for x in (targets, predictions)]).T

    def aggregate(self, statistics: "np.ndarray") -> Measurement:
        """The empty prediction is wrong, but is no label of its own."""
        import numpy as np

        true, said = statistics.T
        hit, labels = true == said, int(statistics.max())
        mentions = np.bincount(statistics.ravel()).clip(min=1)
        f1 = 2 * np.bincount(true, hit, labels + 1) / mentions
        score = float(f1[1:].mean())
        # F1 is a ratio and no mean, so each example gets its influence on it (the delta method).
        influence = (2 * hit - f1[true]) / mentions[true] - f1[said] / mentions[said]
        return Measurement(score, score + influence * len(true) / labels)

    def signature(self, **_: Any) -> dict[str, Any]:
        return {"average": "macro"}
