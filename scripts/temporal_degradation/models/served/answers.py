"""The label that a chat model's answer means. In doubt it means none, and counts as unanswered."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from temporal_degradation.core.labels import loose_spelling
from temporal_degradation.models.served.mentions import MARKUP, Mention, find_mentions
from temporal_degradation.models.served.replies import CUT_OFF

_LEAD_IN = rf"(?:{MARKUP}|[\s:=\[({{>#-])*+"
_NOUN = (
    r"\b(?:answer|label|category|class|classification|verdict|prediction|sentiment|topic|rating)"
)
_VERB = r"\b(?:classified|labell?ed|categori[sz]ed) as"
_NAMING = rf"(?:{_NOUN}{MARKUP}*(?:is|would be|[:=>])|{_VERB}|\\boxed){_LEAD_IN}"
# Each of these is what stands before a label.
_FINAL = re.compile(rf"\bfinal {_NAMING}\Z", re.IGNORECASE)
_NAMED = re.compile(rf"{_NAMING}\Z", re.IGNORECASE)
_OPENING = re.compile(rf"\A{_LEAD_IN}(?:(?:the )?{_NAMING})?\Z", re.IGNORECASE)
_LINE_START = re.compile(rf"(?:\A|\n)(?:{MARKUP}|[\d.)•#-])*\Z")
_SENTENCE_START = re.compile(rf"(?:[.!?]\W*\s|\n)(?:\w+:)?{_LEAD_IN}\Z")
_LONGEST_LEAD_IN = 80

_STANDS_ALONE = re.compile(rf"{MARKUP}*(?:[.,;:!\n()\]}}<—–。，]|- |because\b|since\b|\Z)")
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait[,.!]|(?:hmm+|correction|second thoughts?)\b)", re.IGNORECASE
)
_QUOTATION = re.compile(r'["“](?=\w)[^"“”\n]+["”]')
_SHORTEST_QUOTATION = 5  # words


def only_labels(labels: Sequence[str]) -> dict[str, Any]:
    """A `response_format`. OpenAI's strict mode takes nothing but a closed object at the top."""
    schema = {
        "type": "object",
        "properties": {"label": {"type": "string", "enum": list(labels)}},
        "required": ["label"],
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "label", "strict": True, "schema": schema},
    }


def as_json(label: str) -> str:
    return json.dumps({"label": label}, ensure_ascii=False)


def _unwrapped(answer: str) -> str:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        label = json.loads(answer.strip("`").removeprefix("json"))["label"]
        return label if isinstance(label, str) else json.dumps(label)
    return answer


def _without_quotations(text: str, labels: Sequence[str]) -> str:
    """A label within a sentence that the model quotes is the text's word, not the model's."""

    def keep(quoted: str) -> bool:
        words = len(quoted.split())
        return words < _SHORTEST_QUOTATION or quoted == text or quoted[1:-1].rstrip(".") in labels

    return _QUOTATION.sub(lambda match: match[0] if keep(match[0]) else '""', text)


def _only(mentions: Sequence[Mention]) -> Mention | None:
    agree = len({mention.label for mention in mentions}) == 1
    return mentions[0] if agree and not mentions[0].is_listed else None


def _after(lead: re.Pattern[str], text: str, mentions: Sequence[Mention]) -> list[Mention]:
    return [
        mention
        for mention in mentions
        if lead.search(text, max(mention.start - _LONGEST_LEAD_IN, 0), mention.start)
    ]


def _choose(text: str, mentions: list[Mention], is_cut_off: bool) -> Mention | None:
    """`mentions` are those that are not denied."""
    if final := _after(_FINAL, text, mentions):
        return _only(final[-1:])
    if _SECOND_THOUGHTS.search(text) and not _only(mentions):
        return None
    alone = [mention for mention in mentions if _STANDS_ALONE.match(text, mention.end)]
    headings = _after(_LINE_START, text, alone)
    goes_through_labels = len({mention.label for mention in headings}) > 1
    if not goes_through_labels and (opening := _after(_OPENING, text, alone)):
        return _only(opening)
    if named := _after(_NAMED, text, alone):
        return _only(named)
    if is_cut_off:  # it may have been still deliberating
        return _only(mentions) if _after(_OPENING, text, mentions) else None
    last = [mention for mention in mentions[-1:] if not re.search(r"\w", text[mention.end :])]
    if not goes_through_labels and _after(_SENTENCE_START, text, last):
        return _only(last)
    return _only(mentions)


def read_label(answer: str, labels: Sequence[str]) -> str:
    """The label as the answer spells it, or else the answer without its markup."""
    text = _unwrapped(answer.strip())
    bare = text.strip(" \n\t.\"'`*")
    if text in labels:
        return text
    if loose_spelling(bare) in map(loose_spelling, labels):
        return bare
    text = _without_quotations(text, labels)
    affirmed = [mention for mention in find_mentions(text, tuple(labels)) if not mention.is_denied]
    chosen = _choose(text, affirmed, text.endswith(CUT_OFF))
    return chosen.spelling if chosen else bare
