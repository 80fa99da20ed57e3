"""Which GPUs there are, and which job has which."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def visible_gpus() -> list[str]:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None:
        return [name for name in visible.split(",") if name and name != "-1"]
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    except FileNotFoundError:
        return []
    return [
        str(number) for number, line in enumerate(listed.splitlines()) if line.startswith("GPU")
    ]


class Gpus:
    """Snakemake counts GPUs but does not say which job has which."""

    def __init__(self, names: list[str]) -> None:
        self.count = len(names)
        self._free = names
        self._changed = threading.Condition()

    @contextmanager
    def lease(self, wanted: int) -> Iterator[list[str]]:
        wanted = min(wanted, self.count)
        with self._changed:
            self._changed.wait_for(lambda: len(self._free) >= wanted)
            taken, self._free = self._free[:wanted], self._free[wanted:]
        try:
            yield taken
        finally:
            with self._changed:
                self._free += taken
                self._changed.notify_all()
