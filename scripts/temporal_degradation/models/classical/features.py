"""The `features` setting: TfidfVectorizer's options, with its defaults."""

import re
from typing import Annotated, Literal

from pydantic import Field, StrictInt, field_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.settings import Count, Settings

# scikit-learn's words. It would take a whole sentence of a script without spaces for one, so
# there each character counts: Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff"
WORDS = rf"[^\W{_UNSPACED}]{{2,}}|[{_UNSPACED}]"

Frequency = Annotated[StrictInt, Field(ge=1)] | Annotated[float, Field(ge=0, le=1)]


class Features(Settings):
    analyzer: Literal["word", "char", "char_wb"] = "word"
    ngram_range: tuple[Count, Count] = (1, 1)
    lowercase: bool = True
    strip_accents: Literal["ascii", "unicode"] | None = None
    stop_words: Literal["english"] | tuple[str, ...] | None = None
    token_pattern: str = WORDS
    min_df: Frequency = 1
    max_df: Frequency = 1.0
    max_features: Count | None = None
    binary: bool = False
    norm: Literal["l1", "l2"] | None = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False

    @field_validator("ngram_range")
    @classmethod
    def _ascending(cls, bounds: tuple[int, int]) -> tuple[int, int]:
        if bounds[0] > bounds[1]:
            raise StudyError(f"the smaller number comes first: {sorted(bounds)}.")
        return bounds

    @field_validator("token_pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except re.error as error:
            raise StudyError(f"this is no regular expression: {error}.") from None
        return pattern

    def tokenization(self) -> tuple[tuple[str, object], ...]:
        """The options that act on a text alone, before anything is learnt."""
        names = (
            "analyzer",
            "ngram_range",
            "lowercase",
            "strip_accents",
            "stop_words",
            "token_pattern",
        )
        return tuple((name, getattr(self, name)) for name in names)
