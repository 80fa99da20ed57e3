"""Building blocks of the config's schema."""

import re
from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.core.periods import parse_period

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}"


class UnknownKeyError(StudyError):
    def __init__(self, key: object, known: list[str]) -> None:
        super().__init__(f"unknown key. {suggest(key, known)}")
        self.key = key


class Settings(BaseModel):
    """A section of the config. Unknown keys are errors."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise UnknownKeyError(key, known)
        return given


def _usable_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        cleaned = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_.-")[:60] or "name"
        raise StudyError(
            "a name becomes a folder, so it takes up to 60 letters, digits, '_', '.' and '-', "
            f"and starts with a letter or digit. Try {cleaned!r}."
        )
    return name


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise StudyError("expected a number, not true or false.")
    return value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _in_order_without_overlap(names: list[str]) -> list[str]:
    ordered = sorted(names, key=parse_period)
    for earlier, later in pairwise(ordered):
        if parse_period(earlier).overlaps(parse_period(later)):
            raise StudyError(f"{earlier} and {later} overlap. A row belongs to one period.")
    return ordered


AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
OneOrMore = BeforeValidator(_listed)
Name = Annotated[str, AfterValidator(_usable_name)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_switch)]
Natural = Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(_not_a_switch)]
Strings = Annotated[list[str], OneOrMore]
PeriodName = Annotated[str, AfterValidator(lambda name: str(parse_period(name)))]
PeriodList = Annotated[
    list[PeriodName], Field(min_length=1), OneOrMore, AfterValidator(_in_order_without_overlap)
]
