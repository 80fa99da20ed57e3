"""The key `generation`: how a summary is decoded. The names are those of transformers."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.settings import Count, Natural, Settings

Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(gt=0, le=1)]
_FOR_SAMPLING = ("temperature", "top_k", "top_p", "min_p")
_FOR_BEAMS = ("length_penalty", "early_stopping")


class Generation(Settings):
    """The defaults are greedy decoding: always the likeliest token."""

    max_new_tokens: Count | None = None
    min_new_tokens: Natural = 0
    repetition_penalty: Positive = 1.0
    no_repeat_ngram_size: Natural = 0
    encoder_no_repeat_ngram_size: Natural = 0
    forced_bos_token_id: Natural | None = None
    num_beams: Count = 1
    length_penalty: float = 1.0
    early_stopping: bool | Literal["never"] = False
    do_sample: bool = False
    temperature: Positive = 1.0
    top_k: Natural = 50
    top_p: Share = 1.0
    min_p: Share | None = None

    def _idle(self) -> dict[str, str]:
        """Each setting that has no effect, with the one that it needs."""
        sampling = {} if self.do_sample else dict.fromkeys(_FOR_SAMPLING, "`do_sample: true`")
        beams = {} if self.num_beams > 1 else dict.fromkeys(_FOR_BEAMS, "`num_beams` above 1")
        return sampling | beams

    @model_validator(mode="after")
    def _every_setting_has_an_effect(self) -> "Generation":
        for name, needed in self._idle().items():
            if getattr(self, name) != type(self).model_fields[name].default:
                raise StudyError(f"`{name}` has no effect without {needed}.")
        return self

    def in_effect(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(self._idle()), exclude_none=True)
