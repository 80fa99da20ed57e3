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


def _run(request: bytes) -> str | None:
    """Run one job, with its output going to its log. Returns the cause of a failure."""
    from temporal_degradation.core.errors import StudyError

    try:
        log, function, arguments = pickle.loads(request)
        with open(log, "wb") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        module, name = function.split(":")
        try:
            getattr(import_module(f"temporal_degradation.{module}"), name)(*arguments)
        except StudyError as error:
            print(error, file=sys.stderr)
            return str(error)
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            return f"{type(error).__name__}: {error}"
    except OSError as error:  # the log itself cannot be written
        return str(error)
    return None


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
            connection.send(_run(connection.recv_bytes()))
    except (EOFError, ConnectionError):
        os._exit(0)


def main(mode: str, parent: str, channel: str, *preload: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with, args=(int(parent),), daemon=True).start()
    _load_package()
    sys.path[:] = [*(p for p in sys.path if p != os.path.dirname(__file__)), os.getcwd()]
    if mode == "warm":
        _serve(Connection(int(channel)), list(preload))
    elif cause := _run(Path(channel).read_bytes()):
        Path(channel).write_text(cause, encoding="utf-8")
        sys.exit(2)


if __name__ == "__main__":
    main(*sys.argv[1:])
