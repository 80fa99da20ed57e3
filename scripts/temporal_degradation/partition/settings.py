"""The settings that decide which rows a model learns from and is tested on."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag

from temporal_degradation.core.labels import composed
from temporal_degradation.core.settings import AnyCase, Count, Natural, PeriodList
from temporal_degradation.reading.records import read_own_files
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch

TaskType = Annotated[Literal["classification", "summarization"], AnyCase]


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
    type: TaskType
    periods: Periods = "year"
    train_periods: Periods | None = None
    train_size: Count | None = None
    test_size: Annotated[Count | Literal["all"] | None, AnyCase] = None
    dev_size: Natural = 1000
    balance: bool = False
    labels: dict[Label, Label] = {}

    def read(self) -> Iterator[Batch]:
        return read_own_files(self, self.type)

    def own_labels(self) -> dict[str, str]:
        """The entries of `labels` that the user wrote, and that must match some row."""
        return self.labels


class Pretraining(DatedSource):
    """Without a `source`, the corpus is the task's own non-test text."""

    cutoffs: PeriodList
    size: Count | None = None
