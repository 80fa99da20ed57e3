"""How Snakemake is told that a job is due, whatever its own records and options say.

It always reruns a job that has an input newer than its outputs. So every job takes one file that
is written at the start of each run, and takes it as `ancient` unless the job is due.
"""

import os
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR

from snakemake.io import ancient

MARKER = ".snakemake/tdeval-start"


def _modified(paths: Iterable[str]) -> dict[str, float]:
    """As Snakemake sees it, which looks at a hidden file within a folder."""
    times = {}
    for path in paths:
        with suppress(OSError):
            if S_ISDIR((stat := os.stat(path)).st_mode):
                stat = os.stat(path := f"{path}/.snakemake_timestamp")
            times[path] = stat.st_mtime
    return times


class Markers:
    def __init__(self) -> None:
        Path(MARKER).parent.mkdir(exist_ok=True)
        Path(MARKER).write_text(uuid.uuid4().hex)  # new content too: Snakemake compares that
        self._start = os.stat(MARKER).st_mtime

    def due(self, outputs: list[str], inputs: list[str]) -> list[str]:
        """No input is `ancient`: Snakemake would overlook the job if that input is made anew."""
        for path, time in _modified(outputs).items():
            if time >= self._start:  # from a machine whose clock is ahead
                os.utime(path, (self._start - 2, self._start - 2))
        return [MARKER, *inputs]

    def not_due(self, outputs: list[str], parents: list[str]) -> list[str]:
        """A forced job takes its children along, unless their input is `ancient`. So that is only
        for parents that a copy or a `touch` has made look newer."""
        made = min(_modified(outputs).values(), default=0)
        newer = {p for p in parents if max(_modified([p]).values(), default=0) > made}
        return [ancient(MARKER), *(ancient(p) if p in newer else p for p in parents)]
