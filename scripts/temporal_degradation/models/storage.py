"""Fitted Python objects on disk."""

import io
import pickle
import re
from pathlib import Path
from typing import Any

from temporal_degradation.core.locations import PACKAGE
from temporal_degradation.core.memo import remembered

FILE = "model.pickle.zst"


class _Unpickler(pickle.Unpickler):
    """A pickle names the module of each class, and one of ours may have been moved since."""

    def find_class(self, module: str, name: str) -> Any:
        try:
            return super().find_class(module, name)
        except (ModuleNotFoundError, AttributeError):
            for file in PACKAGE.rglob("*.py") if module.startswith(f"{PACKAGE.name}.") else ():
                if re.search(rf"^class {name}\b", file.read_text("utf-8"), re.MULTILINE):
                    parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
                    return super().find_class(".".join(parts), name)
            raise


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
    return _Unpickler(io.BytesIO(_read(folder))).load()


@remembered(size=lambda loaded: loaded[1])
def _load_with_size(folder: str) -> tuple[Any, int]:
    content = _read(folder)
    return _Unpickler(io.BytesIO(content)).load(), len(content)


def load_shared(folder: str) -> Any:
    """Kept for the next cell. A folder is written at most once in a run, before it is read."""
    return _load_with_size(folder)[0]
