"""Settings that say which files to read, and how."""

import codecs
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.settings import AnyCase, Settings, Strings
from temporal_degradation.reading.sidecars import data_files

# A column, or several whose cells are joined with a space.
Joined = str | Annotated[list[str], Field(min_length=1)]


class Source(Settings):
    source: Strings = []
    encoding: str = "utf-8"
    sheet: Strings = []
    records: Strings = []
    header: bool = True
    quoting: bool = True
    backslash_escapes: bool | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise StudyError(f"{name!r} is no encoding. Try utf-8, cp1252 or utf-16.") from None

    def files(self) -> list[str]:
        return data_files(self.source)

    def pinned(self) -> Self:
        """With the files that it means now, so that a job misses one that comes and goes."""
        return self.model_copy(update={"source": data_files(self.source)})


class Columns(Settings):
    """The column for each role. Left out: the role's own name. Null: none."""

    text: Joined | None = None
    target: str | None = None
    date: Joined | None = None
    id: str | None = None
    group: str | None = None
    split: str | None = None

    def given(self) -> dict[str, str | list[str] | None]:
        return self.model_dump(exclude_unset=True)


class DatedSource(Source):
    columns: Columns = Columns()
    date_order: Annotated[Literal["day-first", "month-first", "year-first"] | None, AnyCase] = None
    date_format: str | None = None
