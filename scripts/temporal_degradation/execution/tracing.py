"""What the user's code really reads and imports in a job, whichever back end runs it."""

import ast
import glob
import multiprocessing
import os
import shutil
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
from temporal_degradation.models.own.own_code import HOOK, imported_packages
from temporal_degradation.store.records import Facts
from temporal_degradation.store.watching import file_digest

_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/run", "/lib", "/usr/lib", "/usr/share")
_CACHES = ("HF_HOME", "HF_HUB_CACHE", "TORCH_HOME", "XDG_CACHE_HOME")

# By kind of use and by path: whether it was given as absolute, and when it had last changed.
Seen = dict[str, dict[str, tuple[bool, int | None]]]


class Traced(NamedTuple):
    opened: Facts  # by path, the digest; None for a file that was looked for in vain
    imported: dict[str, list[str]]  # by library, its version and the folder that it is in
    written: list[str]  # by the job
    updated: list[str]  # those of them that it has read as well
    fresh: list[str]  # written since the job began but before it read them, so probably by it
    edited: list[str]  # by something else, after the job had read them


def _is_users(path: str) -> bool:
    """Hidden files are caches, credentials and the settings of tools."""
    study = Path.cwd()
    caches = filter(None, map(os.environ.get, _CACHES))
    places = [*_SYSTEM, *caches, gettempdir(), sys.prefix, sys.base_prefix, str(PACKAGE)]
    others = [f"{study}/results", *(p for p in places if not study.is_relative_to(p))]
    parts = Path(os.path.relpath(path)).parts
    is_hidden = any(part.startswith((".", "__pycache__")) and part != ".." for part in parts)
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
    """The library that has installed the package there. An editable one has only linked to it."""
    if any(Path(folder, name).exists() for name in (package, f"{package}.py")):
        # Most libraries are named as they are imported, which saves reading every list of files.
        for name in (package, None):
            for library in metadata.distributions(name=name, path=[folder]):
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


def _changed_at(path: str) -> int | None:
    return os.stat(path).st_ctime_ns if os.path.exists(path) else None


def _names(seen: Seen, settings: str) -> dict[str, str]:
    """The user's paths as a record has them: relative, unless they stay when the study moves."""
    study = os.getcwd()
    paths = {p: found[0] for kind in seen.keys() - {"library"} for p, found in seen[kind].items()}
    paths = {p: was_absolute for p, was_absolute in paths.items() if p != study and _is_users(p)}
    scripts = (Path(p).read_bytes() for p in paths if p.endswith(".py") and os.path.isfile(p))
    is_spelled_out = study in settings or any(os.fsencode(study) in code for code in scripts)

    def stays(path: str) -> bool:
        return not path.startswith(f"{study}/") or (is_spelled_out and not path.endswith(".py"))

    return {p: p if absolute and stays(p) else os.path.relpath(p) for p, absolute in paths.items()}


def _read_trace(lines: Iterable[bytes], start: int, settings: str) -> Traced:
    seen: Seen = defaultdict(dict)
    for kind, path, was_absolute, changed in (ast.literal_eval(x.decode()) for x in lines):
        seen[kind].setdefault(path, (was_absolute, changed))
    traced = Traced({}, {}, [], [], [], [])
    for path, name in _names(seen, settings).items():
        now, (_, then) = _changed_at(path), seen["read"].get(path, (False, None))
        if path in seen["write"] and (now is None or now >= start):
            traced.written.extend([name] if now else [])
            traced.updated.extend([name] if now and then else [])
        elif path in seen["glob"] and glob.has_magic(name):
            if all((_changed_at(match) or 0) < start for match in glob.glob(name)):
                traced.opened[name] = file_digest(name)
        elif path not in seen["read"]:
            continue
        elif now is None:
            traced.opened.update({name: file_digest(name)} if then is None and name != path else {})
        elif os.path.isfile(path) and (now != then or now >= start):
            (traced.fresh if now == then else traced.edited).append(name)
        elif now < start and os.access(path, os.R_OK) and not Path(path).is_fifo():
            traced.opened[name] = file_digest(name)
    scripts = filter(os.path.isfile, traced.opened)
    for package, (library, version, folder) in _libraries(scripts, seen["library"]).items():
        traced.imported[library] = [version, folder]
        for name in list(traced.opened):
            if os.path.abspath(name).startswith((f"{folder}/{package}/", f"{folder}/{package}.")):
                del traced.opened[name]
    return traced


def _end_joblib_workers() -> None:
    """They outlive a job, and would report to its trace and keep its modules."""
    if "joblib" in sys.modules and multiprocessing.active_children():
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor().shutdown(wait=True)


def _environment(hook_folder: str) -> dict[str, str]:
    """A script may set PYTHONPATH anew, so in bash, `python` puts the hook's folder back."""
    path = filter(None, [hook_folder, os.environ.get("PYTHONPATH")])
    variables = {HOOK: f"{hook_folder}:", "PYTHONPATH": ":".join(path)}
    hooked = f'PYTHONPATH="${{{HOOK}%:}}${{PYTHONPATH:+:$PYTHONPATH}}"'
    for name in filter(shutil.which, ("python", "python3")):
        variables[f"BASH_FUNC_{name}%%"] = f'() {{ {hooked} command {name} "$@"; }}'
    return variables


def trace(work: Callable[[], object], settings: str = "") -> Traced:
    """`settings` are the model's, as text."""
    # Importing it installs the hook for good, so only a worker may.
    from temporal_degradation.execution.hook import sitecustomize as hook

    _end_joblib_workers()
    environment, search_path = dict(os.environ), list(sys.path)
    with NamedTemporaryFile(prefix="tdeval-") as file:
        start = os.stat(file.name).st_ctime_ns
        os.environ |= _environment(os.path.dirname(hook.__file__)) | {hook.TRACE: file.name}
        try:
            for path in _forget_users_modules(hook.is_installed):
                hook.note("read", path)
            work()
            hook.note_libraries()
        finally:
            os.environ.clear()
            os.environ |= environment
            sys.path[:] = search_path
        return _read_trace(file, start, settings)
