"""A file's bytes, whether it is plain, compressed or in a zip archive."""

import gzip
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.sidecars import is_sidecar

_ENCRYPTED = 1  # a bit of a zip member's flags


class _Codec(NamedTuple):
    open: Callable[[IO[bytes]], Any]
    error: type[Exception]


# Each is imported when needed, since a Python can be built without them.
def _bzip2() -> _Codec:
    import bz2

    return _Codec(bz2.open, OSError)


def _xz() -> _Codec:
    import lzma

    return _Codec(lzma.open, lzma.LZMAError)


def _zstandard() -> _Codec:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    # Reddit's dumps use the largest window, of 2 GB, which a decoder refuses by default.
    options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
    return _Codec(partial(zstd.open, options=options), zstd.ZstdError)


_CODECS: dict[str, Callable[[], _Codec]] = {
    ".gz": lambda: _Codec(gzip.open, zlib.error),
    ".bz2": _bzip2,
    ".xz": _xz,
    ".zst": _zstandard,
    ".zstd": _zstandard,
}
_PLAIN = _Codec(nullcontext, OSError)


def describe_damage(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"the file cannot be read ({error.strerror})."
    if "not enough memory" in str(error):
        return "unpacking it needs up to 2 GB of memory, which this job cannot have."
    return f"the file is cut off or damaged ({error})."


@dataclass(frozen=True)
class File:
    name: str  # in an archive: the archive's path, and then the member's
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None

    @property
    def _packing(self) -> str | None:
        ending = PurePath(self.name.lower()).suffix
        return ending if ending in _CODECS else None

    @property
    def _codec(self) -> _Codec:
        return _CODECS[self._packing]() if self._packing else _PLAIN

    @property
    def is_plain(self) -> bool:
        return not (self.member or self._packing)

    @property
    def ending(self) -> str:
        """Without that of its compression."""
        return PurePath(self.name.lower().removesuffix(self._packing or "")).suffix

    @property
    def damage(self) -> tuple[type[Exception], ...]:
        """What reading it can raise. zipfile does not implement every method of packing."""
        of_zip = (zipfile.BadZipFile, zlib.error, NotImplementedError)
        return EOFError, OSError, self._codec.error, *of_zip

    def _raw(self) -> IO[bytes]:
        return self.member[0].open(self.member[1]) if self.member else open(self.name, "rb")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._raw() as raw, self._codec.open(raw) as stream:
                yield stream
        except self.damage as error:
            raise StudyError(f"{self.name}: {describe_damage(error)}") from None


def unpack(path: str) -> Iterator[File]:
    """The file itself, or the data files of a zip archive."""
    if not path.lower().endswith(".zip"):
        yield File(path)
        return
    with File(path).open() as stream, zipfile.ZipFile(stream) as archive:
        members = {info.filename: info for info in archive.infolist() if not info.is_dir()}
        names = [name for name in sorted(members) if not is_sidecar(name, members)]
        if not names:
            raise StudyError(f"{path}: the archive holds no data file.")
        for name in names:
            if members[name].flag_bits & _ENCRYPTED:
                raise StudyError(f"{path}: the archive has a password. Unpack it first.")
            yield File(f"{path}/{name}", (archive, members[name]))
