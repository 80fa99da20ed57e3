"""A preset: defaults for a task, and a reader for its files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.finding import find_files
from temporal_degradation.presets.luu import luu_files
from temporal_degradation.reading.tables import Batch

if TYPE_CHECKING:
    from temporal_degradation.presets.task import Task


@dataclass(frozen=True)
class Preset:
    defaults: dict[str, Any]
    read: Callable[["Task"], Iterator[Batch]]
    how_to_get: str = ""
    needs_source: bool = True
    raw_defaults: dict[str, Any] = field(default_factory=dict)  # unless it is Luu et al.'s layout
    download: Callable[[], list[str]] | None = None  # used when there is no `source`
    libraries: tuple[str, ...] = ()  # that hold its text
    note: str = ""  # for the report

    def defaults_for(self, source: object) -> dict[str, Any]:
        patterns = source if isinstance(source, list) else [source]
        try:
            is_raw = self.raw_defaults and not luu_files(find_files(list(map(str, patterns))))
        except StudyError:
            is_raw = False  # `files` reports it, with how to get the data
        return self.defaults | (self.raw_defaults if is_raw else {})

    def files(self, task: "Task") -> list[str]:
        try:
            if self.needs_source and not task.source:
                raise StudyError("this preset needs a `source`.")
            if task.source and not (self.needs_source or self.download):
                raise StudyError("this preset brings its own text. Remove `preset` or `source`.")
            found = find_files(task.source)
            return (luu_files(found) or found) + find_files(task.texts)
        except StudyError as error:
            raise StudyError(f"{error}\n  {self.how_to_get}".strip()) from None
