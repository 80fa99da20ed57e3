"""Digests of settings, files and code, from which fingerprints are made."""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from xxhash import xxh3_128, xxh3_128_hexdigest

from temporal_degradation.core.digests import digest
from temporal_degradation.core.errors import StudyError
from temporal_degradation.store.paths import PROVENANCE

PACKAGE = Path(__file__).parents[1]
_LARGE_FILE_BYTES = 1_000_000
_stamps: dict[str, str] = {}  # of each file, when this run first read it


def _read_digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def _stamp(stat: os.stat_result) -> str:
    return f"{stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"


@cache
def file_digest(path: str) -> str:
    """A large file is read again only if its size, inode or either timestamp has changed."""
    stat = os.stat(path)
    stamp = _stamps[path] = _stamp(stat)
    # A file that was written this instant could change again within the same timestamp.
    if stat.st_size < _LARGE_FILE_BYTES or time.time() - stat.st_ctime < 2:
        return _read_digest(path)
    note = Path(PROVENANCE, "digests", digest(path))
    with suppress(OSError, ValueError):
        noted_stamp, noted_digest = json.loads(note.read_bytes())
        if noted_stamp == stamp:
            return str(noted_digest)
    result = _read_digest(path)
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(json.dumps([stamp, result]))
    return result


def files_digest(paths: Iterable[str]) -> str:
    return digest({path: file_digest(path) for path in paths})


def require_unchanged(paths: Iterable[str]) -> None:
    """A result made from an edited file would be filed under the fingerprint of the old one."""
    for path in paths:
        if not os.path.exists(path) or _stamp(os.stat(path)) != _stamps.get(path):
            raise StudyError(f"{path} was changed during the run. Run again.")


@cache
def _own_module(module: str) -> tuple[str, list[str]]:
    stem = PACKAGE / module.replace(".", "/")
    # Files of the same name, such as a template, belong to the module.
    code = b"".join(path.read_bytes() for path in sorted(stem.parent.glob(f"{stem.name}.*")))
    imports = re.findall(rf"^\s*from {PACKAGE.name}\.([\w.]+) import", code.decode(), re.MULTILINE)
    # A registry only lists names: adding a back end must not rerun the others.
    return xxh3_128_hexdigest(code), [name for name in imports if not name.endswith(".registry")]


@cache
def code_digest(*modules: str) -> str:
    """Of our own modules and all that they import from this package."""
    digests, waiting = {}, [module.removeprefix(f"{PACKAGE.name}.") for module in modules]
    while waiting:
        module = waiting.pop()
        if module not in digests:
            digests[module], imports = _own_module(module)
            waiting += imports
    return digest(digests)
