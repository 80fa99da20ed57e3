"""The settings that decide which rows a model learns from and is tested on."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag

from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.core.labels import composed
from temporal_degradation.core.settings import AnyCase, Count, Natural, PeriodList
from temporal_degradation.reading.records import read_own_files
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch
from temporal_degradation.tasks.base import TaskType
from temporal_degradation.tasks.registry import TASK_TYPES


def _known_type(name: str) -> str:
    if name not in TASK_TYPES:
        raise StudyError(f"{name!r} is not allowed. {suggest(name, TASK_TYPES)}")
    return name


def _none_as_empty(value: Any) -> Any:
    return "" if value is None else value


def _kind_of_periods(value: Any) -> str:
    return "[unit]" if isinstance(value, str) and not value[:1].isdigit() else "[list]"


# The tags stand in brackets so that error messages can tell them from keys.
Periods = Annotated[
    Annotated[Literal["year", "quarter", "month"], AnyCase, Tag("[unit]")]
    | Annotated[PeriodList, Tag("[list]")],
    Discriminator(_kind_of_periods),
]
Label = Annotated[
    str,
    BeforeValidator(lambda x: str(x).lower() if isinstance(x, bool) else x),
    AfterValidator(composed),
]


class Partitioning(DatedSource):
    type: Annotated[str, AnyCase, AfterValidator(_known_type)]
    periods: Periods = "year"
    train_periods: Periods | None = None
    train_size: Count | None = None
    test_size: Annotated[Count | Literal["all"] | None, AnyCase] = None
    dev_size: Natural = 1000
    balance: bool = False
    labels: dict[Label, Annotated[Label, BeforeValidator(_none_as_empty)]] = {}
    numbers_are_labels: bool = False

    @property
    def kind(self) -> TaskType:
        return TASK_TYPES[self.type]

    def read(self) -> Iterator[Batch]:
        return read_own_files(self, self.kind.headers)

    def own_labels(self) -> dict[str, str]:
        """The entries of `labels` that the user wrote, and that must match some row."""
        return self.labels
