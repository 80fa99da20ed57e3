"""A file's bytes, whether it is plain, compressed or in a zip archive."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any

from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.sidecars import is_sidecar

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_ENCRYPTED = 1  # a bit of a zip member's flags


def _open_zstd(packed: IO[bytes]) -> Any:
    """Reddit's dumps use the largest window, of 2 GB, which a decoder refuses by default."""
    return zstd.open(packed, options={zstd.DecompressionParameter.window_log_max: 31})


_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
    ".zstd": _open_zstd,
}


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
    def _unpacker(self) -> Callable[[IO[bytes]], Any] | None:
        return _UNPACKERS.get(PurePath(self.name.lower()).suffix)

    @property
    def is_plain(self) -> bool:
        return not (self.member or self._unpacker)

    @property
    def ending(self) -> str:
        """Without that of its compression."""
        path = PurePath(self.name.lower())
        return (PurePath(path.stem) if self._unpacker else path).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with (
                self.member[0].open(self.member[1])
                if self.member
                else open(self.name, "rb") as raw,
                (self._unpacker or nullcontext)(raw) as stream,
            ):
                yield stream
        except (*DAMAGE, NotImplementedError) as error:  # zipfile lacks some methods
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
