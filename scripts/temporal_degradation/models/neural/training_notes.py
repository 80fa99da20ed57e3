"""What a fit notes beside its weights, for its cells to repeat."""

import os
from typing import Any

from temporal_degradation.core.files import read_json

FILE = "training.json"


def training_truncation(weights: str) -> dict[str, Any]:
    """A model may have no fit, and a fit that was kept from format 1 has no such note."""
    path = f"{weights}/{FILE}"
    return dict(read_json(path).get("truncation", {})) if weights and os.path.exists(path) else {}
