"""Where a text names a task's labels, and whether it affirms or denies each."""

import re
from dataclasses import dataclass
from functools import lru_cache

from temporal_degradation.labels import loose_spelling

MARKUP = r"""[ \t*_`"'“”‘’«»]"""
_EVERYDAY_WORDS = {"a", "i", "no", "other"}
# What follows such a word where it is a label, and not as in "no doubt" or "a report".
_NEXT_IN_A_LABEL = (
    r"(?![ \t]+(?!(?i:and|or|as|because|since|is|it|this|that|the|there|they|category|class|label)"
    r"\b)[^\W\d])"
)
# "Non-sport" and "sport-free" are other words than "sport".
_NOT_JOINED_BEFORE = r"(?<![^\W_])(?<!\w[-‐‑–_])(?<!\d[.,/])(?<!out of )(?!(?<=[-−])\d)"
_NOT_JOINED_AFTER = (
    r"(?![^\W_])(?![.,]\d)(?![-‐‑_](?!related|based|themed|focused|oriented|leaning)[^\W_])"
)
_CLAUSE_END = re.compile(
    r"[.,;:!?\n—]|\s-\s|\b(?:but|because|since|so|not only|no doubt)\b", re.IGNORECASE
)
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:not|no|non|neither|nor|never|cannot|nothing|without|unlike|unlikely|unrelated|"
    r"rather than|instead of|other than|opposed to|nicht|keine?|niet|pas|não|nie|не)\b",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    rf"{MARKUP}*(?:\?|(?:is|does|would|seems)(?:n['’]t| not| wrong| incorrect| unlikely)\b)", re.I
)
_BETWEEN_ITEMS = re.compile(rf"(?:{MARKUP}|[\s,;/|&•-]|\d+[.)]|\b(?:and|or|nor)\b)+", re.IGNORECASE)


@dataclass
class Mention:
    label: str
    spelling: str  # as the text has it, if that differs only in case
    start: int
    end: int
    is_denied: bool
    is_listed: bool = False  # beside another label, as in "sport or politics"


def _pattern(label: str) -> str:
    words = r"[\s_-]+".join(map(re.escape, re.split(r"(?<=\w)[\s_-]+(?=\w)", label)))
    is_everyday = label.casefold() in _EVERYDAY_WORDS
    if len(label) > 3 and label[-1].isalpha() and not is_everyday:
        words += "(?:s|es|ic)?"  # Democrats, the Democratic Party
    # In another case, a short label such as "A", "US" or "in" is too easily a word of the answer.
    keeps_case = label.casefold() != "no" and len(label) <= (3 if label.isupper() else 2)
    group = f"({words})" if keeps_case else f"((?i:{words}))"
    return group + _NEXT_IN_A_LABEL if is_everyday else group


@lru_cache(maxsize=8)
def _finder(labels: tuple[str, ...]) -> tuple[re.Pattern[str], list[str]]:
    longest_first = sorted(labels, key=len, reverse=True)
    choices = "|".join(map(_pattern, longest_first))
    return re.compile(f"{_NOT_JOINED_BEFORE}(?:{choices}){_NOT_JOINED_AFTER}"), longest_first


def find_mentions(text: str, labels: tuple[str, ...]) -> list[Mention]:
    finder, by_group = _finder(labels)
    mentions: list[Mention] = []
    for match in finder.finditer(text):
        label, last = by_group[(match.lastindex or 1) - 1], mentions[-1] if mentions else None
        before = text[last.end if last else 0 : match.start()]
        follows_in_list = bool(last and _BETWEEN_ITEMS.fullmatch(before))
        is_denied = bool(
            _NEGATION.search(_CLAUSE_END.split(before)[-1])
            or _DENIED_AFTER.match(text, match.end())
            or (last and last.is_denied and follows_in_list)
        )
        is_alike = loose_spelling(match[0]) == loose_spelling(label)
        mention = Mention(label, match[0] if is_alike else label, *match.span(), is_denied)
        if last and follows_in_list and last.label != label and last.is_denied == is_denied:
            last.is_listed = mention.is_listed = True
        mentions.append(mention)
    return mentions
