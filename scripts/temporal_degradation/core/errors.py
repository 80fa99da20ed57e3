"""Errors that are the user's to fix, shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple, Self


class Remedy(NamedTuple):
    """Settings that probably mend an error. A run never assumes them; a draft does, and says so."""

    settings: dict[str, Any]
    reason: str


class StudyError(ValueError):
    """Bad input or settings. The message says where, why and what to do."""

    remedy: Remedy | None = None

    def mended_by(self, settings: dict[str, Any], reason: str) -> Self:
        self.remedy = Remedy(settings, reason)
        return self


def suggest(word: object, choices: Iterable[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(str(word).lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    return f"Choose from: {listing(by_lower_case.values(), most=30)}."


def listing(items: Iterable[object], most: int = 5) -> str:
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest
