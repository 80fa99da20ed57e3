"""Warm workers. Importing scikit-learn takes a second, and a cell takes milliseconds."""

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import Pipe

from temporal_degradation.execution.calls import (
    WORKER,
    Outcome,
    Work,
    death,
    outcome_of,
    request,
    thread_limits,
)
from temporal_degradation.execution.gpus import VISIBLE

# Otherwise each large array goes back to the kernel, and the next cell faults it in again.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": "33554432",
    "MALLOC_TRIM_THRESHOLD_": "134217728",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class _Worker:
    def __init__(self, preload: Sequence[str]) -> None:
        self.connection, theirs = Pipe()
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-u",
                WORKER,
                "warm",
                str(os.getpid()),
                str(theirs.fileno()),
                *preload,
            ],
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=os.environ | thread_limits(1) | _KEEP_MEMORY | {VISIBLE: ""},
        )
        theirs.close()
        self.topics: set[Hashable] = set()
        atexit.register(self.process.kill)


@dataclass(eq=False)
class _Waiting:
    topic: Hashable
    turn: threading.Event = field(default_factory=threading.Event)
    worker: _Worker | None = None


class Pool:
    """At most `size` workers, started as they are needed.

    A worker remembers what it has loaded, so it prefers jobs on a topic that it has met.
    """

    def __init__(self, size: int, preload: Sequence[str] = ()) -> None:
        self._preload = preload
        self._lock = threading.Lock()
        self._free: list[_Worker | None] = [None] * size  # None: not started yet
        self._waiting: list[_Waiting] = []
        self._interrupted = False

    def warm_up(self) -> None:
        with self._lock:
            self._free = [worker or _Worker(self._preload) for worker in self._free]

    def _take(self, topic: Hashable) -> _Worker | None:
        with self._lock:
            if self._free:
                best = max(
                    self._free, key=lambda w: (w is not None) + bool(w and topic in w.topics)
                )
                self._free.remove(best)
                return best
            waiting = _Waiting(topic)
            self._waiting.append(waiting)
        waiting.turn.wait()
        return waiting.worker

    def _give_back(self, worker: _Worker | None) -> None:
        with self._lock:
            if not self._waiting:
                self._free.append(worker)
                return
            waiting = max(self._waiting, key=lambda w: bool(worker and w.topic in worker.topics))
            self._waiting.remove(waiting)
        waiting.worker = worker
        waiting.turn.set()

    def run(self, work: Work, log: str, topic: Hashable = None) -> Outcome:
        worker = self._take(topic)
        try:
            if worker and worker.process.poll() is not None:  # it died while idle
                self._interrupted |= worker.process.returncode == -signal.SIGINT
                worker = None
            if self._interrupted:
                raise death(-signal.SIGINT)
            worker = worker or _Worker(self._preload)
            if topic is not None:
                worker.topics.add(topic)
            with suppress(EOFError, ConnectionError):
                worker.connection.send_bytes(request(work, log))
                return outcome_of(worker.connection.recv_bytes())
            raise death(worker.process.wait())
        finally:
            self._give_back(worker)
