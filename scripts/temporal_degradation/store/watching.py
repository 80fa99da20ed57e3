"""The content of files, and whether it has stayed the same while a run relied on it."""

import glob
import hashlib
import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR

from xxhash import xxh3_128

from temporal_degradation.core.digests import digest
from temporal_degradation.core.errors import StudyError
from temporal_degradation.store.paths import PROVENANCE

_LARGE_FILE_BYTES = 1_000_000
Lister = Callable[[], list[str]]


def _stamp(stat: os.stat_result) -> str:
    return f"{stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def stamp(path: str) -> str | None:
    """Changes with every write to the file."""
    try:
        return _stamp(os.stat(path))
    except OSError:
        return None


def _read_digest(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def file_digest(path: str) -> str | None:
    """Of a file's bytes, or of the names in a folder or for a glob. None if nothing is there.

    A large file is read again only if its size, inode or either timestamp has changed.
    """
    try:
        stat = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return digest(sorted(glob.glob(path))) if glob.has_magic(path) else None
    if S_ISDIR(stat.st_mode):
        return digest(sorted(n for n in os.listdir(path) if not n.startswith((".", "__pycache__"))))
    if stat.st_size < _LARGE_FILE_BYTES:
        with open(path, "rb", buffering=0) as file:
            return xxh3_128(file.read()).hexdigest()
    # A file that was written this instant could change again within the same timestamp.
    if time.time() - stat.st_ctime < 2:
        return _read_digest(path)
    note = Path(PROVENANCE, "digests", digest(path))
    with suppress(OSError, ValueError):
        noted_stamp, noted_digest = json.loads(note.read_bytes())
        if noted_stamp == _stamp(stat):
            return str(noted_digest)
    result = _read_digest(path)
    with suppress(OSError):  # a study can be looked at without the right to write
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps([_stamp(stat), result]))
    return result


def changed_during_run(path: str, how: str = "changed") -> StudyError:
    return StudyError(f"{path} was {how} during the run. Run again.")


class Watch:
    """The user's files as this run first saw them."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[str | None, str | None]] = {}  # stamp and digest
        self._listings: dict[Hashable, list[tuple[Lister, list[str]]]] = defaultdict(list)

    def __contains__(self, path: str) -> bool:
        return path in self._seen

    def digest(self, path: str) -> str | None:
        if (seen := self._seen.get(path)) is None:
            seen = self._seen[path] = stamp(path), file_digest(path)
        return seen[1]

    def forget(self, path: str) -> None:
        self._seen.pop(path, None)

    def files(self, owner: Hashable, lister: Lister) -> dict[str, str | None]:
        """The digests of the files that `lister` finds now, and must go on finding."""
        if paths := lister():
            self._listings[owner].append((lister, paths))
        return {path: self.digest(path) for path in paths}

    def _listed(self, owner: Hashable) -> Iterable[str]:
        for lister, paths in self._listings.get(owner, []):
            try:
                added = set(lister()).difference(paths)
            except StudyError:  # none is left, which the stamps will show
                added = set()
            if added:
                raise changed_during_run(min(added), "added")
            yield from paths

    def require_untouched(self, owner: Hashable, others: Iterable[str] = ()) -> None:
        """After a job. It may have read an edit that has been undone since, so stamps count."""
        for path in {*self._listed(owner), *others}:
            if path not in self._seen or stamp(path) != self._seen[path][0]:
                raise changed_during_run(path)

    def require_same(self) -> None:
        """At the end of a run, whose results would be out of date the moment they appear."""
        for owner in list(self._listings):
            list(self._listed(owner))
        for path, (first_stamp, first_digest) in list(self._seen.items()):
            if (not first_stamp or stamp(path) != first_stamp) and file_digest(
                path
            ) != first_digest:
                raise changed_during_run(path)
