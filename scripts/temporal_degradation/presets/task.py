"""All the settings of a task, of which a preset can give the defaults and the reader."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import model_validator

from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.core.settings import Strings
from temporal_degradation.partition.settings import Partitioning
from temporal_degradation.presets.registry import find_preset
from temporal_degradation.reading.tables import Batch
from temporal_degradation.tasks.metrics.registry import METRICS


class Task(Partitioning):
    preset: str | None = None
    texts: Strings = []
    metrics: Strings = []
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
        if not self.kind.has_labels and (self.balance or self.labels):
            raise StudyError("`balance` and `labels` are for classification. Remove them.")
        if not self.source and not self.preset:
            raise StudyError("say where the data is, with `source` or `preset`.")
        if self.texts and self.preset != "poliaff":
            raise StudyError("`texts` is for the preset poliaff. Name the data in `source`.")
        suited = [name for name, metric in METRICS.items() if metric.compares == self.kind.target]
        for name in self.metrics:
            if name not in suited:
                raise StudyError(f"metrics: {self.type} has no {name!r}. {suggest(name, suited)}")
        return self

    def scoring(self) -> dict[str, dict[str, Any]]:
        """The names of the metrics, the primary one first, each with its options."""
        names = self.metrics or self.kind.default_metrics
        return {name: {key: getattr(self, key) for key in METRICS[name].options} for name in names}

    @property
    def primary_metric(self) -> str:
        return next(iter(self.scoring()))

    def files(self) -> list[str]:
        if self.preset:
            return find_preset(self.preset).files(self)
        return super().files()

    def read(self) -> Iterator[Batch]:
        return find_preset(self.preset).read(self) if self.preset else super().read()

    def own_labels(self) -> dict[str, str]:
        of_preset = find_preset(self.preset).defaults.get("labels", {}) if self.preset else {}
        return {old: new for old, new in self.labels.items() if old not in of_preset}
