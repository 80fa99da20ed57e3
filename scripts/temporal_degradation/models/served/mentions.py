"""Where a text names a task's labels, and whether it affirms or denies each."""

import re
from dataclasses import dataclass
from functools import lru_cache

MARKUP = r"""[ \t*_`"'“”‘’«»]"""
_BETWEEN_WORDS = r"[\s_*\\-]"
_EVERYDAY_WORDS = {"a", "i", "no", "other"}
_NEW_SUBJECT = "it|this|that|the|there|they|i|we"
# What follows such a word where it is a label, and not as in "no doubt" or "a report".
_NEXT_IN_A_LABEL = (
    rf"(?![ \t]+(?!(?i:{_NEW_SUBJECT}|and|or|as|because|since|based|given|is|here|"
    r"category|class|label|topics?)\b)[^\W\d])"
)
# "Non-sport" and "sport-free" are other words than "sport".
_NOT_JOINED_BEFORE = r"(?<![^\W_])(?<!\w[-‐‑–_])(?<!\d[.,/])(?<!out of )(?!(?<=[-−])\d)"
_HARMLESS_ENDINGS = "related|based|themed|focused|oriented|leaning|sounding|stars?"
_NOT_JOINED_AFTER = (
    rf"(?![^\W_])(?![.,]\d)(?![-‐‑_](?!(?i:{_HARMLESS_ENDINGS}|{_NEW_SUBJECT})\b)[^\W_])"
)
# Most commas do not end a negation: "no insults, threats, or hate".
_CLAUSE_END = re.compile(
    rf"[.;:!?\n—]|\s-\s|\bno,|, (?:{_NEW_SUBJECT})\b|"
    r"\b(?:but|because|since|so|not only|no doubt)\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:not|no|non|neither|nor|never|cannot|nothing|without|unlike|unlikely|unrelated|"
    r"hardly|barely|despite|lack\w*|devoid|absence|free of|far from|rather than|instead of|"
    r"other than|opposed to|nicht|keine?|niet|pas|não|nie|не)\b(?!-\w)",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    rf"{MARKUP}*(?:\?|(?:is|does|would|seems)(?:n['’]t| not| wrong| incorrect| unlikely)\b)|"
    # The label names a field, as in "Toxic: no" or "positive: 10%".
    rf"(?: \w+)?{MARKUP}*[:=]{MARKUP}*(?:(?:no|none|false)\b(?! \w)|\d)",
    re.IGNORECASE,
)
# Possessive, since a space matches two ways and a table's padding would take for ever.
_BETWEEN_ITEMS = re.compile(
    rf"(?:{MARKUP}|[,;/|&•-]|\s(?!\n)|\d+[.)]|\b(?:and|or|nor)\b)++", re.IGNORECASE
)


@dataclass
class Mention:
    label: str
    spelling: str  # as the text has it, if that differs only in case
    start: int
    end: int
    is_denied: bool
    is_listed: bool = False  # beside another label, as in "sport or politics"


def _pattern(label: str) -> str:
    first, *rest = map(re.escape, re.split(r"(?<=\w)[\s_-]+(?=\w)", label))
    words = f"{_BETWEEN_WORDS}+".join([first, *rest])
    if rest and first.lower() in ("non", "not"):  # non-toxic, not toxic and nontoxic are one
        words = f"no[nt]{_BETWEEN_WORDS}*" + f"{_BETWEEN_WORDS}+".join(rest)
    is_everyday = label.casefold() in _EVERYDAY_WORDS
    if label.isdigit():
        words += r"(?:\.0+)?"
    elif len(label) > 3 and label[-1].isalpha() and not is_everyday:
        # Democrats and the Democratic Party, but not democratic values.
        inflected = "(?-i:(?![a-z]))" * label[0].isupper() + f"{words}(?:s|es|ic)"
        words = f"{inflected}|{words}"
    group = f"((?i:{words}))"
    if label.casefold() != "no" and len(label) <= (3 if label.isupper() else 2):
        # In another case, "A", "US" or "in" is a word of the answer, unless it stands apart.
        group = rf"({words}|\A(?i:{words})(?=[,.!:\n]))"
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
        is_alike = match[0].casefold() == label.casefold()
        mention = Mention(label, match[0] if is_alike else label, *match.span(), is_denied)
        if last and follows_in_list and last.label != label and last.is_denied == is_denied:
            last.is_listed = mention.is_listed = True
        mentions.append(mention)
    return mentions
