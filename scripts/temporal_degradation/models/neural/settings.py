"""The settings of the back end `transformers`, and their checks."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json
from temporal_degradation.core.settings import Count, Natural, Settings, Strings
from temporal_degradation.models.base import Pretrainable, packaged_environment, require_extra
from temporal_degradation.models.neural import hub
from temporal_degradation.models.neural.generation import Generation
from temporal_degradation.store.paths import NONE


class Lora(Settings):
    rank: Count = 8
    alpha: Count = 16
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.05
    target_modules: Strings | None = None  # default: every linear layer


def _switch_or_settings(given: object) -> object:
    return {} if given is True else None if given is False else given


class NeuralSettings(Pretrainable):
    epochs: Natural | None = None
    pretrain_epochs: Count = 1
    learning_rate: Annotated[float, Field(gt=0)] | None = None
    batch_size: Count = 16
    max_length: Annotated[int, Field(ge=8)] | None = None
    max_summary_length: Annotated[int, Field(ge=2)] = 64
    generation: Generation = Generation()
    dtype: Literal["float32", "bfloat16"] = "float32"
    frozen: bool = False
    lora: Annotated[Lora | None, BeforeValidator(_switch_or_settings)] = None

    libraries = ("torch", "transformers", "peft", "scikit-learn")
    looks_ahead = True
    uses_gpu = True
    first_used_in = dict.fromkeys(
        ("epochs", "learning_rate", "max_summary_length", "frozen"), "fit"
    ) | {"generation": "predict"}

    @model_validator(mode="after")
    def _settings_suit_each_other(self) -> "NeuralSettings":
        if not self.checkpoint and not self.checkpoints:
            raise StudyError(
                "name a hub model or a folder with `checkpoint`, or several with `checkpoints`."
            )
        if self.frozen and (self.lora or self.epochs is not None or self.learning_rate):
            raise StudyError("a `frozen` model takes no `lora`, `epochs` or `learning_rate`.")
        longest = self.generation.max_new_tokens or self.max_summary_length
        if not self.generation.min_new_tokens <= longest <= self.max_summary_length:
            raise StudyError(
                "`generation` must have min_new_tokens ≤ max_new_tokens ≤ `max_summary_length`, "
                f"which is {self.max_summary_length}."
            )
        return self

    def suited_types(self) -> tuple[str, ...]:
        if self.frozen:
            return ("classification",)
        return self.task_types if self.trains else ("summarization",)  # it would have no head

    @property
    def trains(self) -> bool:
        return self.epochs != 0

    @property
    def uses_dev(self) -> bool:
        return True

    @property
    def trains_every_weight(self) -> bool:
        return not self.lora and (self.pretraining is not None or (self.trains and not self.frozen))

    def head_labels(self, cutoff: str, revision: str) -> list[str]:
        if self.frozen or self.pretraining:  # neither has a use for the head
            return []
        if name := self.hub_model(cutoff):
            config = hub.read_config(name, revision)
        else:
            config = read_json(Path(str(self.checkpoint_for(cutoff)), "config.json").expanduser())
        if not any("SequenceClassification" in kind for kind in config.get("architectures") or []):
            return []
        names = config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
        return [str(names[code]) for code in sorted(names, key=int)]

    def hub_model(self, cutoff: str) -> str | None:
        checkpoint = str(self.checkpoint_for(cutoff))
        return None if os.path.exists(os.path.expanduser(checkpoint)) else checkpoint

    def environment(self) -> str:
        return super().environment() or packaged_environment("transformers")

    def check(self, conda: bool) -> None:
        super().check(conda)
        if not conda:
            require_extra("transformers", "torch", "transformers", "peft")
        for cutoff in self.checkpoints or [NONE]:
            name = str(self.checkpoint_for(cutoff))
            is_hub_name = self.hub_model(cutoff) and re.fullmatch(
                r"\w[\w.-]*(/[\w.-]+)?(@.+)?", name
            )
            if not is_hub_name and not Path(name, "config.json").expanduser().is_file():
                raise StudyError(
                    f"checkpoint: {name!r} is no hub name, and no folder with a config.json."
                )
