"""How a run ends on the user's mistake."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from temporal_degradation.core.errors import StudyError


def explain(error: StudyError) -> None:
    print(f"\n{error}", file=sys.stderr, flush=True)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Snakemake would show a traceback, or take an existing file for one that needs no job.

    It does neither with an exit, and still gives up its lock.
    """
    try:
        yield
    except StudyError as error:
        explain(error)
        sys.exit(1)
