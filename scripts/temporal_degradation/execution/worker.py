"""A process that runs jobs: many through a connection (warm), or one from a file (isolated).

It is started by its path, since a model's conda environment does not have the package.
"""

import importlib.util
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any


def _load_package() -> None:
    """Only the package: the folder around it may be another Python's site-packages."""
    folder = Path(__file__).parents[1]
    spec = importlib.util.spec_from_file_location(folder.name, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[folder.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[folder.name])


def _die_with(parent: int) -> None:
    """After `kill -9` of the run, nothing else would tell this process to stop."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _run(request: bytes) -> str | tuple[object, float]:
    """Run one job, with its output going to its log. Returns what `outcome_of` reads."""
    from temporal_degradation.core.errors import StudyError

    try:
        log, work = pickle.loads(request)
        with open(log, "wb") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        try:
            start = time.perf_counter()
            return work(), time.perf_counter() - start
        except StudyError as error:
            print(error, file=sys.stderr)
            return str(error)
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            return f"{type(error).__name__}: {error}"
    except OSError as error:  # the log itself cannot be written
        return str(error)


def _serve(connection: "Connection[Any, Any]", preload: list[str]) -> None:
    import gc

    gc.disable()  # importing allocates much and frees nothing
    for module in preload:
        import_module(module)
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    try:
        while True:
            connection.send_bytes(pickle.dumps(_run(connection.recv_bytes())))
    except (EOFError, ConnectionError):
        os._exit(0)


def main(mode: str, parent: str, channel: str, *preload: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with, args=(int(parent),), daemon=True).start()
    _load_package()
    sys.path[:] = [*(p for p in sys.path if p != os.path.dirname(__file__)), os.getcwd()]
    if mode == "warm":
        _serve(Connection(int(channel)), list(preload))
    else:
        Path(channel).write_bytes(pickle.dumps(_run(Path(channel).read_bytes())))


if __name__ == "__main__":
    main(*sys.argv[1:])
