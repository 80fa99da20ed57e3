"""Progress of a long, isolated job: in its log, and now and then on the run's terminal."""

import os
import time
from contextlib import suppress

from temporal_degradation.store.paths import NONE, Cell

TERMINAL = 9  # the file descriptor on which an isolated job finds the run's stderr
SECONDS_BETWEEN_LINES = 20


class Progress:
    def __init__(self, cell: Cell, activity: str, total: int) -> None:
        periods = [
            f"{axis}={value}" for axis, value in list(cell._asdict().items())[2:] if value != NONE
        ]
        self._subject = f"{cell.task}/{cell.model} {' '.join(periods)}: {activity}"
        self._total, self._done = total, 0
        self._start = self._last_line = time.monotonic()

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        if now - self._last_line < SECONDS_BETWEEN_LINES:
            return
        self._last_line = now
        minutes = (now - self._start) * (self._total / self._done - 1) / 60
        line = f"{self._subject} {self._done:,} of {self._total:,}, {minutes:.1f} min to go"
        print(line)
        with suppress(OSError):
            clear_bar = "\r\x1b[K" if os.isatty(TERMINAL) else ""
            os.write(TERMINAL, f"{clear_bar}{line}\n".encode())
