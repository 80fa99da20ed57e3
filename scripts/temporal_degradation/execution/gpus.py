"""Which GPUs there are, and which job has which."""

import os
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

VISIBLE = "CUDA_VISIBLE_DEVICES"
_DEVICE = re.compile(r"\d+|(?:GPU|MIG)-\S+")
_UUID = re.compile(r"\(UUID: (\S+)\)")


def granted_gpus() -> list[str]:
    """Those that the user or a scheduler named. Like CUDA, stop at a word such as -1."""
    return list(
        takewhile(_DEVICE.fullmatch, map(str.strip, os.environ.get(VISIBLE, "").split(",")))
    )


def _installed_gpus() -> list[str]:
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    except FileNotFoundError:
        return []
    cards = re.split(r"^GPU \d+", listed, flags=re.MULTILINE)[1:]
    uuids = list(map(_UUID.findall, cards))
    if all(len(names) <= 1 for names in uuids):
        return list(map(str, range(len(cards))))
    # A card that is divided (MIG) lists its slices below it, and only a UUID can choose one.
    return [name for names in uuids for name in names[1:] or names]


def visible_gpus() -> list[str]:
    return granted_gpus() if VISIBLE in os.environ else _installed_gpus()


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
