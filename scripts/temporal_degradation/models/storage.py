"""Fitted Python objects on disk."""

import pickle
from pathlib import Path
from typing import Any

from temporal_degradation.core.memo import remembered

FILE = "model.pickle.zst"


def save(model: object, folder: Path) -> None:
    import cloudpickle
    import pyarrow as pa

    with pa.CompressedOutputStream(str(folder / FILE), "zstd") as file:
        file.write(cloudpickle.dumps(model))


def _read(folder: str) -> bytes:
    import pyarrow as pa

    with pa.CompressedInputStream(f"{folder}/{FILE}", "zstd") as file:
        return bytes(file.read())


def load_fresh(folder: str) -> Any:
    return pickle.loads(_read(folder))


@remembered(size=lambda loaded: loaded[1])
def _load_with_size(folder: str) -> tuple[Any, int]:
    content = _read(folder)
    return pickle.loads(content), len(content)


def load_shared(folder: str) -> Any:
    """Kept for the next cell. A folder is written at most once in a run, before it is read."""
    return _load_with_size(folder)[0]
