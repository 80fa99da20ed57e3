"""The settings of a task."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag, model_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.labels import composed
from temporal_degradation.core.settings import AnyCase, Count, Natural, PeriodList, Strings
from temporal_degradation.presets.registry import find_preset
from temporal_degradation.reading.sources import DatedSource, find_files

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


class Task(DatedSource):
    type: TaskType
    preset: str | None = None
    texts: Strings = []
    periods: Periods = "year"
    train_periods: Periods | None = None
    train_size: Count | None = None
    test_size: Annotated[Count | Literal["all"] | None, AnyCase] = None
    dev_size: Natural = 1000
    balance: bool = False
    labels: dict[Label, Label] = {}
    rouge_tokenizer: Literal["unicode", "rouge-score"] = "unicode"
    shuffled_control: bool = False

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("preset") is not None:
            return find_preset(given["preset"]).defaults_for(given.get("source")) | given
        return given

    @model_validator(mode="after")
    def _settings_suit_each_other(self) -> "Task":
        if self.type != "classification" and (self.balance or self.labels):
            raise StudyError("`balance` and `labels` are for classification. Remove them.")
        if not self.source and not self.preset:
            raise StudyError("say where the data is, with `source` or `preset`.")
        if self.texts and self.preset != "poliaff":
            raise StudyError("`texts` is for the preset poliaff. Name the data in `source`.")
        return self

    def files(self) -> list[str]:
        if self.preset:
            return find_preset(self.preset).files(self)
        return find_files(self.source)
