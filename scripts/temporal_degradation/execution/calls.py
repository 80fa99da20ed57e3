"""What the two kinds of worker have in common."""

import pickle
import signal
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

WORKER = str(Path(__file__).with_name("worker.py"))


class JobError(Exception):
    """A job failed. Its traceback, if it has one, is in its log."""


Work = Callable[[], object]  # a function of this package with its arguments, which pickle can send


class Outcome(NamedTuple):
    value: object
    seconds: float


def request(work: Work, log: str) -> bytes:
    return pickle.dumps((log, work), protocol=5)


def outcome_of(reply: bytes) -> Outcome:
    """A worker answers with the cause of a failure, or with a value and the time it took."""
    answer = pickle.loads(reply)
    if isinstance(answer, str):
        raise JobError(answer)
    return Outcome(*answer)


def thread_limits(threads: int) -> dict[str, str]:
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
    return dict.fromkeys((*names, "VECLIB_MAXIMUM_THREADS"), str(threads))


def death(status: int) -> JobError:
    if status == -signal.SIGKILL:
        return JobError("The job's process was killed, perhaps for lack of memory.")
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return JobError(f"The job's process ended early ({how}).")
