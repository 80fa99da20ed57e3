"""Names of months in other languages, from Unicode's CLDR."""

import re
from collections import defaultdict
from functools import cache

from temporal_degradation.core.labels import composed

# No name means two months among these. Croatian would: its listopad is October, and not November.
LANGUAGES = "en bg ca cs da de de_AT el es et fi fr hu id it lt lv nb nl pl pt ro ru sk sl sv tr uk"
_WORD = re.compile(r"[^\W\d_]+")
_SMALL_WORDS = {
    "de",
    "del",
    "d",
    "den",
    "der",
    "le",
    "er",
    "am",
    "um",
    "uhr",
    "à",
    "a",
    "às",
    "las",
}
_SMALL_WORDS |= {"kl", "klo", "om", "r", "m", "gada", "г", "года", "р", "року", "в", "о", "º"}


def _folded(word: str) -> str:
    return word.casefold().replace("ı", "i").replace("\u0307", "")  # Turkish has two i


@cache
def _names() -> tuple[dict[str, set[int]], set[str]]:
    """The months that each name can mean, and the names of weekdays."""
    from babel import Locale

    months, weekdays = defaultdict(set), set[str]()
    for locale in map(Locale.parse, LANGUAGES.split()):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    for word in _WORD.findall(name)[-1:]:  # Catalan has "de gener"
                        months[_folded(word)].add(number)
                days = " ".join(locale.days[context][width].values())
                weekdays.update(map(_folded, _WORD.findall(days)))
    # Short forms differ between programs, but most are the first letters.
    short = defaultdict(set, {"mrz": {3}, "maerz": {3}})
    for name, numbers in months.items():
        short[name[:3]] |= numbers
    return dict(short | months), weekdays


def find_month(text: str) -> tuple[int, str, str] | None:
    """The one month that a date names, with what stands before and after the name."""
    text = composed(text)
    words = [word for word in _WORD.finditer(text) if _folded(word[0]) not in _SMALL_WORDS]
    if not words:
        return None
    months, weekdays = _names()
    # In "mar. 5 ene. 2015", the first word is a Tuesday.
    others = [word for word in words if _folded(word[0]) not in weekdays] or words[-1:]
    if len(others) != 1 or len(meanings := months.get(_folded(others[0][0]), ())) != 1:
        return None
    return min(meanings), text[: others[0].start()], text[others[0].end() :]
