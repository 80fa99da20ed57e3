"""What a metric is: statistics for each example first, and their sum second.

The Snakefile imports metrics to check the config, so their heavy imports are in functions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    import numpy as np


@dataclass
class Measurement:
    score: float
    per_example: "np.ndarray"  # their mean is the score, and their spread its sampling error


class Metric:
    name: ClassVar[str]
    label: ClassVar[str]  # as a report writes it
    compares: ClassVar[str]  # the kind of target: see TaskType.target
    lower_is_better: ClassVar[bool] = False
    points_per_score: ClassVar[int] = 100  # its unit: a share is reported in points
    libraries: ClassVar[tuple[str, ...]] = ("numpy",)
    options: ClassVar[tuple[str, ...]] = ()  # the task's keys that `statistics` takes

    def statistics(
        self, targets: Sequence[Any], predictions: Sequence[Any], **options: Any
    ) -> "np.ndarray":
        """An entry or a row for each example."""
        raise NotImplementedError

    def aggregate(self, statistics: "np.ndarray") -> Measurement:
        return Measurement(float(statistics.mean()), statistics)

    def signature(self, **options: Any) -> dict[str, Any]:
        """What a reader must know to compare the score with another's."""
        return {}

    def measure(
        self, targets: Sequence[Any], predictions: Sequence[Any], **options: Any
    ) -> Measurement:
        return self.aggregate(self.statistics(targets, predictions, **options))
