"""The score job, and the format of score.json."""

import json
import zlib
from base64 import b64decode, b64encode
from typing import TYPE_CHECKING, Any

from temporal_degradation.core.files import write_json
from temporal_degradation.store.paths import Cell
from temporal_degradation.store.samples import read_parquet
from temporal_degradation.tasks.metrics.registry import METRICS

if TYPE_CHECKING:
    import numpy as np

FORMAT_VERSION = 1


def pack(values: "np.ndarray") -> str:
    return b64encode(zlib.compress(values.astype("<f4").tobytes(), 1)).decode()


def unpack(packed: str) -> "np.ndarray":
    import numpy as np

    return np.frombuffer(zlib.decompress(b64decode(packed)), "<f4")


def score(
    cell: Cell,
    metrics: dict[str, dict[str, Any]],
    predictions: str,
    fingerprint: str,
    output: str,
) -> None:
    table = read_parquet(predictions)
    metadata = table.schema.metadata or {}
    targets, predicted = table["target"].to_pylist(), table["prediction"].to_pylist()
    results = {
        name: METRICS[name].measure(targets, predicted, **options)
        for name, options in metrics.items()
    }
    content = {
        "format_version": FORMAT_VERSION,
        "cell": cell._asdict(),
        "n": len(targets),
        "unanswered": predicted.count(""),
        "scores": {name: result.score for name, result in results.items()},
        "settings": {name: METRICS[name].signature(**options) for name, options in metrics.items()},
        "notes": json.loads(metadata.get(b"notes", b"{}")),
        "fingerprint": fingerprint,
        "per_example": {name: pack(result.per_example) for name, result in results.items()},
    }
    write_json(output, content)
