"""What the user's code really reads and imports in a job, whichever back end runs it."""

import ast
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from tempfile import NamedTemporaryFile, gettempdir
from typing import NamedTuple

from temporal_degradation.core.locations import PACKAGE
from temporal_degradation.models.own.own_code import imported_packages
from temporal_degradation.store.records import Facts
from temporal_degradation.store.watching import changed_during_run, file_digest

_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/run", "/lib", "/usr/lib", "/usr/share")
_CACHES = ("HF_HOME", "HF_HUB_CACHE", "TORCH_HOME", "XDG_CACHE_HOME")


class Traced(NamedTuple):
    opened: Facts  # by path, the digest; None for a file that was looked for in vain
    imported: dict[str, list[str]]  # by library, its version and the folder that it is in
    fresh: list[str]  # read, but changed since the job began: so far as is known, by the job


def _is_users(path: str) -> bool:
    """Hidden files are caches, credentials and the settings of tools."""
    study = Path.cwd()
    caches = filter(None, map(os.environ.get, _CACHES))
    places = [*_SYSTEM, *caches, gettempdir(), sys.prefix, sys.base_prefix, str(PACKAGE)]
    others = [f"{study}/results", *(p for p in places if not study.is_relative_to(p))]
    parts = Path(os.path.relpath(path)).parts
    is_hidden = any(part.startswith(".") and part != ".." for part in parts)
    return not is_hidden and not any(map(Path(path).is_relative_to, others))


def _forget_users_modules(is_installed: Callable[[str], bool]) -> list[str]:
    """A warm worker would not open them again. Returns the files of those that have to stay."""
    files = {n: getattr(m, "__dict__", {}).get("__file__") for n, m in list(sys.modules.items())}
    own = {
        name: file
        for name, file in files.items()
        if isinstance(file, str)
        and not (is_installed(file) or file.startswith(str(PACKAGE)))
        and _is_users(os.path.abspath(file))
    }
    compiled = {n.partition(".")[0] for n, f in own.items() if f.endswith((*EXTENSION_SUFFIXES,))}
    for name in own:
        if name.partition(".")[0] not in compiled:
            del sys.modules[name]
    return [file for name, file in own.items() if name in sys.modules]


@cache
def _library_of(package: str, folder: str) -> tuple[str, str] | None:
    if any(Path(folder, name).exists() for name in (package, f"{package}.py")):
        # Most libraries are named as they are imported, which saves reading every list of files.
        for library in metadata.distributions(name=package, path=[folder]):
            return library.name, library.version
        for library in metadata.distributions(path=[folder]):
            files = f"\n{library.read_text('RECORD')}"
            if f"\n{package}/" in files or f"\n{package}.py," in files:
                return library.name, library.version
    return None


def _libraries(scripts: Iterable[str], folders: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    """By package, the library that these scripts import, with its version and folder."""
    packages = {name for s in scripts if s.endswith(".py") for name in imported_packages(Path(s))}
    return {
        package: (*library, folder)
        for folder in reversed(list(folders))  # the first on the path wins
        for package in packages - sys.stdlib_module_names
        if folder != os.getcwd() and (library := _library_of(package, folder))
    }


def _read_trace(lines: Iterable[bytes], start: int) -> Traced:
    seen: dict[str, dict[str, tuple[bool, int | None]]] = defaultdict(dict)
    for kind, path, was_absolute, changed in (ast.literal_eval(x.decode()) for x in lines):
        seen[kind].setdefault(path, (was_absolute, changed))
    opened, fresh = Facts(), []
    for path, (was_absolute, changed_then) in seen["read"].items():
        if path == os.getcwd() or not _is_users(path):
            continue
        is_inside = Path(path).is_relative_to(Path.cwd())
        name = path if was_absolute and not is_inside else os.path.relpath(path)
        changed = os.stat(path).st_ctime_ns if os.path.exists(path) else None
        if changed is None:
            opened |= {name: None} if is_inside and changed_then is None else {}
        elif not (os.path.isfile(path) or os.path.isdir(path)) or not os.access(path, os.R_OK):
            continue
        elif changed == changed_then and changed < start:
            opened[name] = file_digest(name)
        elif path not in seen["write"] and os.path.isfile(path):
            if changed != changed_then:
                raise changed_during_run(name)
            fresh.append(name)
    for path in seen["write"].keys() - {path for path in seen["write"] if os.path.exists(path)}:
        opened.pop(os.path.relpath(path), None)  # the job's own scratch file
    libraries = _libraries((name for name, found in opened.items() if found), seen["library"])
    installed = tuple(f"{place}/{p}{end}" for p, (*_, place) in libraries.items() for end in "/.")
    return Traced(
        {name: d for name, d in opened.items() if not os.path.abspath(name).startswith(installed)},
        {name: [version, folder] for name, version, folder in libraries.values()},
        fresh,
    )


def trace(work: Callable[[], object]) -> Traced:
    # Importing it installs the hook for good, so only a worker may.
    from temporal_degradation.execution.hook import sitecustomize as hook

    environment, search_path = dict(os.environ), list(sys.path)
    with NamedTemporaryFile(prefix="tdeval-") as file:
        start = os.stat(file.name).st_ctime_ns
        folders = filter(None, [os.path.dirname(hook.__file__), os.environ.get("PYTHONPATH")])
        os.environ |= {hook.TRACE: file.name, "PYTHONPATH": os.pathsep.join(folders)}
        try:
            for path in _forget_users_modules(hook.is_installed):
                hook.note("read", path)
            work()
            hook.note_libraries()
        finally:
            os.environ.clear()
            os.environ |= environment
            sys.path[:] = search_path
        return _read_trace(file, start)
