"""What a metric returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Measurement:
    score: float
    per_example: np.ndarray  # their mean is the score, and their spread its sampling error
    settings: dict[str, Any] = field(default_factory=dict)
