"""Notes each file that Python opens, in the file that $TDEVAL_TRACE names.

A worker imports this, and any Python that a job starts finds it on PYTHONPATH. So it uses only
the standard library, and suits every Python from 3.8.
"""

from __future__ import annotations

import os
import sys
from typing import Any

TRACE = "TDEVAL_TRACE"
_INSTALLED = ("/site-packages/", "/dist-packages/")
_LISTINGS = ("os.listdir", "os.scandir")
_EVENTS = {"open", "import", "ctypes.dlopen", "sqlite3.connect", "os.rename", *_LISTINGS}
_EVENTS |= {"glob.glob/2", "pathlib.Path.glob"}
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_noted: set[tuple[str, str, str]] = set()


def is_installed(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) or any(part in path for part in _INSTALLED)


def note(kind: str, given: Any) -> None:
    """A line has the kind, the absolute path, whether it was given so, and when it last changed."""
    trace = os.environ.get(TRACE)
    if not trace or isinstance(given, int):
        return
    given = os.fsdecode(given)
    path = os.path.abspath(given)
    if (trace, kind, path) in _noted or path == trace or (kind != "library" and is_installed(path)):
        return
    _noted.add((trace, kind, path))
    try:
        changed = os.stat(path).st_ctime_ns
    except (OSError, ValueError):
        changed = None
    try:
        descriptor = os.open(trace, os.O_WRONLY | os.O_APPEND)
    except FileNotFoundError:  # the job is over, and has left this process behind
        return
    os.write(descriptor, ascii((kind, path, os.path.isabs(given), changed)).encode() + b"\n")
    os.close(descriptor)


def _is_importing() -> bool:
    return "importlib" in sys._getframe(2).f_code.co_filename


def _hide_bytecode(path: str) -> None:
    """Then Python reads the source. Bytecode misses an edit that keeps size and timestamp."""
    if os.environ.get(TRACE) and "__pycache__" in str(path) and not is_installed(str(path)):
        raise FileNotFoundError(path)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS:  # most of them, such as every call of id()
        return
    if event == "open":
        path, mode, flags = arguments
        if str(path).endswith(".pyc") and _is_importing() and not flags & os.O_WRONLY:
            _hide_bytecode(path)
        if mode is None and not flags & (os.O_WRONLY | os.O_RDWR) and not os.path.isabs(path):
            return  # os.open, whose path may be relative to a folder that we are not told
        if flags & (os.O_WRONLY | os.O_RDWR):
            note("write", path)
        if not flags & (os.O_WRONLY | os.O_TRUNC):
            note("read", path)
    elif event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        for kind in ("read", "write"):
            note(kind, name[5:].partition("?")[0] if name.startswith("file:") else name)
    elif event == "os.rename":
        note("write", arguments[1])
    elif event in ("import", "ctypes.dlopen"):  # compiled code, which Python does not open itself
        path = arguments[1 if event == "import" else 0]
        if path and os.sep in str(path):
            note("read", path)
    elif event in _LISTINGS and not _is_importing():
        note("read", arguments[0] or ".")
    elif event == "glob.glob/2" and arguments[3] is None:
        note("glob", os.path.join(os.fsdecode(arguments[2] or ""), os.fsdecode(arguments[0])))
    elif event == "pathlib.Path.glob":
        note("glob", os.path.join(*arguments))


def note_libraries() -> None:
    for folder in sys.path:
        note("library", folder or ".")


sys.addaudithook(_hook)

if __name__ == "sitecustomize":
    note_libraries()
    # The installation may have a module of this name too.
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    _this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = _this
